"""Whether a link is right."""

from collections.abc import Iterable

from ..kb import Vocabulary
from ..kb.normalize import normalize
from ..linking.link import Link


def gold_rows(kb: Vocabulary, gold_ids: Iterable[str]) -> set[int]:
    """The concepts whose id, or an alternate id, is among the gold ones."""
    return {row for gold_id in gold_ids for row in kb.rows_of(gold_id)}


def is_gold(kb: Vocabulary, concept_id: str, gold_ids: Iterable[str]) -> bool:
    return kb.row_of(concept_id) in gold_rows(kb, gold_ids)


def gold_rank(kb: Vocabulary, link: Link, gold_ids: Iterable[str], by_name: bool = False) -> int | None:
    """The place, from 1, of the first right candidate.

    With `by_name`, a candidate is right if any concept that has its name is, and a name takes one place.
    """
    gold = gold_rows(kb, gold_ids)
    if by_name:
        gold_names = {name for row in gold for name in kb.names.texts(kb.names_of(row))}
        hits = [name in gold_names for name in dict.fromkeys(normalize(one.matched_synonym) for one in link)]
    else:
        hits = [kb.row_of(candidate.id) in gold for candidate in link]
    return hits.index(True) + 1 if any(hits) else None
