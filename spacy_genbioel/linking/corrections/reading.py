"""From reviewed files to corrections, naming each row that cannot be followed."""

import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from ...core.errors import InputError
from ...core.files import Source, plain_name
from ...core.manifest import Manifest
from ...kb import Vocabulary
from .checking import ReviewChecker
from .corrections import FILE_NAME, Corrections, saved_reviews, saved_sources
from .merging import joining_parts, merged
from .review import Review
from .sheets import sheet_reviews
from .spans import span_reviews

_MOST_FAULTS_NAMED = 20
_WHOLE_JSON = re.compile(rb"\[|\{\s*\n")
_SAVED_START = re.compile(rb'\{\s*"format_version"')


def _start(source: Source) -> bytes:
    return source.start().removeprefix(BOM_UTF8).lstrip()


def is_json(source: Source) -> bool:
    return _start(source).startswith(b"{") or plain_name(source).suffix in (".json", ".jsonl", ".ndjson")


def reviews_in(source: Source, on_bad_line: Callable[[InputError], None]) -> Iterator[Review]:
    if _SAVED_START.match(_start(source)):
        return saved_reviews(source.path)
    if _start(source)[:9].lower() == b"<!doctype":
        raise InputError('is a page; press its "Download corrections" button, and pass that file', source)
    if is_json(source) and _WHOLE_JSON.match(_start(source)):
        raise InputError("must be JSON Lines, with each document on one line, as `link` writes it", source)
    return span_reviews(source, on_bad_line) if is_json(source) else sheet_reviews(source)


class RowFaults:
    """Gathers them, so that a reviewer can mend many rows at once."""

    def __init__(self) -> None:
        self.count = 0
        self._first: list[str] = []

    def __call__(self, fault: InputError) -> None:
        self.count += 1
        if self.count <= _MOST_FAULTS_NAMED:
            self._first.append(str(fault))

    def raise_if_any(self) -> None:
        if self.count:
            more = self.count - len(self._first)
            raise InputError("\n".join(self._first) + f"\nand {more:,} more" * bool(more))


def decided(reviews: Iterable[Review], check: ReviewChecker, on_fault: Callable[[InputError], None]) -> list[Review]:
    """One file's reviews that say something."""

    def checked() -> Iterator[Review]:
        for review in reviews:
            try:
                if found := check(review):
                    yield found
            except InputError as error:
                on_fault(InputError(str(error), review.place))

    return joining_parts(checked())


def read_corrections(paths: Iterable[str | PathLike[str]], kb: Vocabulary) -> Corrections:
    """One error names the rows that conflict, or have an id that `kb` lacks."""
    check, faults, reviews = ReviewChecker(kb), RowFaults(), list[Review]()
    sources = tuple(fspath(path) for path in paths)
    for path in sources:
        own = decided(reviews_in(Source(Path(path).expanduser()), faults), check, faults)
        if not (own or faults.count):
            warnings.warn(f"{path}: no row has a verdict or an edited id, so it corrects nothing", stacklevel=2)
        reviews += own
    by_key = merged(reviews, faults)
    faults.raise_if_any()
    return Corrections(by_key, sources)


def open_corrections(folder: Path, kb: Vocabulary) -> Corrections:
    """Those in a saved linker's folder."""
    manifest = Manifest.read(folder)
    if manifest is None or FILE_NAME not in manifest.files:
        return Corrections()
    manifest.check(FILE_NAME)
    return replace(read_corrections([folder / FILE_NAME], kb), sources=saved_sources(folder / FILE_NAME))
