"""What a reviewed row decides, once its ids and names are looked up in the vocabulary."""

from functools import lru_cache, partial

from ...core.errors import InputError
from ...core.files import is_unicode
from ...kb import Vocabulary
from ..link import ACCEPT, NO_MENTION, REJECT
from .ids import concept_of, concepts_named
from .review import Review, verdict_of

_REMEMBERED = 1 << 16


class ReviewChecker:
    """A million rows hold few distinct links, so it remembers them."""

    def __init__(self, kb: Vocabulary) -> None:
        self._kb = kb
        self._named = lru_cache(_REMEMBERED)(partial(concepts_named, kb))
        self._decide = lru_cache(_REMEMBERED)(self._decided)

    def __call__(self, review: Review) -> Review | None:
        """With a plain verdict and the concepts' main ids, or None where the reviewer has said nothing."""
        verdict, ids = self._decide(verdict_of(review.verdict), review.ids, review.names)
        if not verdict or not (review.wording or ids):
            return None
        if not review.wording:
            raise InputError("has no mention, so there is no wording to correct")
        if not is_unicode(review.wording + review.long_form):
            raise InputError("the mention holds half of a surrogate pair")
        return review._replace(verdict=verdict, ids=ids, is_edit=review.is_edit or not review.verdict)

    def _decided(self, verdict: str, cells: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
        kb, given = self._kb, list(map(self._named, names))
        if verdict == NO_MENTION or (verdict == ACCEPT and not cells):
            return NO_MENTION, ()
        if not verdict and not all(given):  # a link to another vocabulary, or to another release of this one
            return "", ()
        named = set().union(*given)
        if "|".join(cells) in kb:  # the bars are the id's own
            cells = ("|".join(cells),)
        rows = list(dict.fromkeys(concept_of(kb, cell, named) for cell in cells))
        if not rows:  # the id was cleared
            if any(len(own) > 1 for own in given):
                raise InputError(f"several concepts have this name; put the id back, and write {REJECT}")
            verdict, rows = REJECT, sorted(named)
        elif verdict == REJECT and given and all(given) and not named.issuperset(rows):
            raise InputError(f"the id was edited, yet the verdict is {REJECT}; write {ACCEPT} if the new id is right")
        elif not verdict and not (named.issuperset(rows) and all(own.intersection(rows) for own in given)):
            verdict = ACCEPT
        return (verdict if rows else ""), tuple(kb.ids[row] for row in rows)
