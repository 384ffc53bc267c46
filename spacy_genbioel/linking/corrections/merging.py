"""From reviews, one mention at a time, to a correction for each wording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...core.errors import InputError
from ..link import ACCEPT, REJECT
from .corrections import Correction
from .review import Review
from .wording import wording_key


def joining_parts(reviews: Iterable[Review]) -> list[Review]:
    """`link` gives each concept of a composite mention a row, and those that are accepted make one link."""
    joined: dict[object, Review] = {}
    for number, review in enumerate(reviews):
        key = (review.span, review.wording) if review.span is not None and review.verdict == ACCEPT else number
        first = joined.get(key)
        joined[key] = first._replace(ids=tuple(dict.fromkeys(first.ids + review.ids))) if first else review
    return list(joined.values())


@dataclass
class _Wording:
    """What the reviews have said of one wording, and where."""

    text: str
    settled: Review | None = None
    rejected: dict[str, Review] = field(default_factory=dict)
    has_conflict: bool = False

    def add(self, review: Review) -> Review | None:
        """Returns the earlier review that this one contradicts, if any."""
        earlier = self._add(review)
        self.has_conflict |= earlier is not None
        return earlier

    def _add(self, review: Review) -> Review | None:
        settled = self.settled
        if review.verdict == REJECT:
            self.rejected = dict.fromkeys(review.ids, review) | self.rejected
            return settled if settled and not set(settled.ids).isdisjoint(review.ids) else None
        if settled:
            return settled if set(settled.ids) != set(review.ids) else None
        self.settled = review
        return next((self.rejected[one] for one in review.ids if one in self.rejected), None)

    def correction(self) -> Correction:
        """Of reviews that conflict, only the rejections hold."""
        if self.settled is None or self.has_conflict:
            return Correction(self.text, rejected=frozenset(self.rejected))
        return Correction(self.text, self.settled.ids, frozenset(self.rejected), not self.settled.ids)


def merged(reviews: Iterable[Review], on_conflict: Callable[[InputError], None]) -> dict[str, Correction]:
    """A review of a spelt-out short form is one of the long form.

    It holds for the bare short form too, unless that has a review of its own, or two such reviews disagree.
    """
    wordings: dict[str, _Wording] = {}
    short_forms: dict[str, _Wording] = {}
    for review in reviews:
        text = review.long_form or review.wording
        if earlier := wordings.setdefault(wording_key(text), _Wording(text)).add(review):
            cause = f"conflicts with {earlier.place}, which has the same wording; keep one of them"
            on_conflict(InputError(cause, review.place))
        if text != review.wording:
            short_forms.setdefault(wording_key(review.wording), _Wording(review.wording)).add(review)
    implied = {key: one for key, one in short_forms.items() if not one.has_conflict}
    return {key: one.correction() for key, one in (implied | wordings).items()}
