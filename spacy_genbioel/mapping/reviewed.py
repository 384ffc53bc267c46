"""The rows of a mapped sheet that a reviewer has decided. Mapping it again keeps their decisions."""

from collections.abc import Sequence

from ..core.errors import InputError
from ..kb import Vocabulary
from ..linking.corrections import Review, ReviewChecker
from ..linking.link import ACCEPT, REJECT, Candidate, Link
from .results import Result, Status


class Reviewed:
    """Its methods take a row's cells in the order of `COLUMNS`."""

    def __init__(self, kb: Vocabulary) -> None:
        self._kb = kb
        self._check = ReviewChecker(kb)

    def _read(self, mention: str, kb_id: str, kb_name: str, verdict: str) -> Review | None:
        return self._check(Review.of_cells(mention, kb_id, kb_name, verdict))

    def has_our_ids(self, cells: Sequence[str]) -> bool:
        try:
            return bool(self._read("any", cells[1], cells[2], ACCEPT))
        except InputError:
            return False

    def _rejects_by_name(self, review: Review, name: str) -> bool:
        try:
            again = self._read(review.wording, "", name, REJECT)
        except InputError:
            return False
        return again is not None and set(again.ids) == set(review.ids)

    def result(self, cells: Sequence[str]) -> Result | None:
        """None where the reviewer has said nothing. Raises where what they said cannot be followed."""
        mention, kb_id, kb_name, _, alternatives, verdict = cells
        if not (review := self._read(mention, kb_id, kb_name, verdict)):
            return Result(Status.REVIEWED, kept=tuple(cells)) if verdict.strip() else None
        names = [self._kb[one].canonical_name for one in review.ids]
        link = Link(
            tuple(Candidate(one, name, name, 1.0) for one, name in zip(review.ids, names, strict=True)),
            review.ids,
            review.verdict,
        )
        # kb_id holds only links that stand, so a rejected concept is left to its name wherever that tells it apart.
        kb_name = "|".join(names)
        stands = review.verdict == ACCEPT or not self._rejects_by_name(review, kb_name)
        score = "1.00" if review.verdict == ACCEPT else ""
        kept = (mention, "|".join(review.ids) * stands, kb_name, score, alternatives, verdict or review.verdict)
        return Result(Status.REVIEWED, review.wording, link, kept)
