"""From reviewed files to corrections, naming each row that cannot be followed."""

import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path

from ...core.errors import InputError
from ...core.files import Source
from ...core.manifest import Manifest
from ...kb import Vocabulary
from ..link import ACCEPT, REJECT
from .checking import ReviewChecker
from .corrections import FILE_NAME, Correction, Corrections, saved_reviews, saved_sources
from .review import Review
from .sheets import sheet_reviews
from .spans import span_reviews
from .wording import wording_key

_MOST_FAULTS_NAMED = 20
_SAVED_START = re.compile(rb'\s*\{\s*"format_version"')


def _joining_parts(reviews: Iterable[Review]) -> Iterator[Review]:
    """`link` gives each concept of a composite mention a row, and those that are accepted make one link."""
    spans: dict[object, Review] = {}
    for review in reviews:
        if review.span is None or review.verdict != ACCEPT:
            yield review
        else:
            first = spans.setdefault(key := (review.span, review.wording), review)
            spans[key] = first._replace(ids=tuple(dict.fromkeys(first.ids + review.ids)))
    yield from spans.values()


@dataclass
class _Wording:
    """What the reviews have said of one wording, and where."""

    text: str
    settled: Review | None = None
    rejected: dict[str, Review] = field(default_factory=dict)

    def add(self, review: Review) -> Review | None:
        """Returns the earlier review that this one contradicts, if any."""
        settled = self.settled
        if review.verdict == REJECT:
            self.rejected = dict.fromkeys(review.ids, review) | self.rejected
            return settled if settled and not set(settled.ids).isdisjoint(review.ids) else None
        if settled:
            return settled if set(settled.ids) != set(review.ids) else None
        self.settled = review
        return next((self.rejected[one] for one in review.ids if one in self.rejected), None)

    def correction(self) -> Correction:
        accepted = self.settled.ids if self.settled else ()
        return Correction(self.text, accepted, frozenset(self.rejected), self.settled is not None and not accepted)


def _merged(reviews: Iterable[Review], faults: list[InputError]) -> dict[str, Correction]:
    """A review of a spelt-out short form is one of the long form.

    It holds for the bare short form too, unless that has a review of its own, or two such reviews disagree.
    """
    wordings: dict[str, _Wording] = {}
    short_forms: dict[str, _Wording] = {}
    ambiguous = set()
    for review in reviews:
        text = review.long_form or review.wording
        if earlier := wordings.setdefault(wording_key(text), _Wording(text)).add(review):
            cause = f"conflicts with {earlier.place}, which has the same wording; keep one of them"
            faults.append(InputError(cause, review.place))
        if text != review.wording:
            key = wording_key(review.wording)
            if short_forms.setdefault(key, _Wording(review.wording)).add(review):
                ambiguous.add(key)
    implied = {key: one for key, one in short_forms.items() if key not in ambiguous}
    return {key: one.correction() for key, one in (implied | wordings).items()}


def _reviews(source: Source) -> Iterator[Review]:
    start = source.start().removeprefix(BOM_UTF8)
    if _SAVED_START.match(start):
        return saved_reviews(source.path)
    if start.lstrip()[:9].lower() == b"<!doctype":
        raise InputError('is a page; press its "Download corrections" button, and pass that file', source)
    return (span_reviews if start.lstrip().startswith(b"{") else sheet_reviews)(source)


def _checked(reviews: Iterable[Review], check: ReviewChecker, faults: list[InputError]) -> Iterator[Review]:
    for review in reviews:
        try:
            if decided := check(review):
                yield decided
        except InputError as error:
            faults.append(InputError(str(error), review.place))


def read_corrections(paths: Iterable[str | PathLike[str]], kb: Vocabulary) -> Corrections:
    """One error names the rows that conflict, or have an id that `kb` lacks."""
    check, reviews, sources = ReviewChecker(kb), list[Review](), list[str]()
    faults: list[InputError] = []
    for path in paths:
        own = list(_joining_parts(_checked(_reviews(Source(Path(path).expanduser())), check, faults)))
        if not (own or faults):
            warnings.warn(f"{path}: no row has a verdict or an edited id, so it corrects nothing", stacklevel=2)
        reviews += own
        sources.append(fspath(path))
    by_key = _merged(reviews, faults)
    if faults:
        more = [f"and {len(faults) - _MOST_FAULTS_NAMED:,} more"] * (len(faults) > _MOST_FAULTS_NAMED)
        raise InputError("\n".join([*map(str, faults[:_MOST_FAULTS_NAMED]), *more]))
    return Corrections(by_key, tuple(sources))


def open_corrections(folder: Path, kb: Vocabulary) -> Corrections:
    """Those in a saved linker's folder."""
    manifest = Manifest.read(folder)
    if manifest is None or FILE_NAME not in manifest.files:
        return Corrections()
    manifest.check(FILE_NAME)
    return replace(read_corrections([folder / FILE_NAME], kb), sources=saved_sources(folder / FILE_NAME))
