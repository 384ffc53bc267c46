"""From the ids in a reviewed file to concepts, undoing what a spreadsheet does to those that look like numbers."""

import re
from decimal import Decimal

from ...core.errors import InputError
from ...kb import Vocabulary
from ...kb.normalize import normalize

_NUMBER = re.compile(r"\d{1,30}(?:[.,]\d{1,15})?(?:[eE][+-]?\d{1,3})?")
_SHORTENED = re.compile(r"(0|[1-9]\d{0,14})(?:[.,](\d{0,14}[1-9]))?")  # as a spreadsheet writes a number
_MOST_ZEROS_BEFORE, _MOST_ZEROS_AFTER = 10, 4
_DIGITS_KEPT = 15


def concepts_named(kb: Vocabulary, name: str) -> set[int]:
    """Those whose preferred name it is or, failing that, all that have it."""
    synonyms = kb.name_synonyms.gather(kb.exact_names([normalize(name)])[1])[1]
    concepts = kb.synonym_concepts[synonyms]
    preferred = concepts[kb.first_synonym[concepts] == synonyms]
    return set((preferred if len(preferred) else concepts).tolist())


def _becomes(concept_id: str, cell: str) -> bool:
    """Whether a spreadsheet can have made the cell of the id: 7 of 007, 250 of 250.00, 1.23E+17 of a long one."""
    if not (_NUMBER.fullmatch(concept_id) and _NUMBER.fullmatch(cell)):
        return False
    value, shown = (Decimal(text.replace(",", ".")) for text in (concept_id, cell))
    if "e" in cell.lower():
        return abs(value - shown) <= Decimal(5).scaleb(int(shown.as_tuple().exponent) - 1)
    if len(cell) > _DIGITS_KEPT:
        return cell == concept_id[:_DIGITS_KEPT].ljust(len(concept_id), "0")
    return value == shown and bool(_SHORTENED.fullmatch(cell))


def _with_zeros(cell: str) -> list[str]:
    if not (number := _SHORTENED.fullmatch(cell)):
        return []
    fractions = [(number[2] or "") + "0" * count for count in range(_MOST_ZEROS_AFTER + 1)]
    wholes = ["0" * count + number[1] for count in range(_MOST_ZEROS_BEFORE + 1)]
    return [f"{whole}.{fraction}".rstrip(".") for whole in wholes for fraction in fractions]


def concept_of(kb: Vocabulary, cell: str, named: set[int]) -> int:
    """`named` are the concepts with the row's name, which tell apart ids that have become one number."""
    exact = kb.row_of(cell)
    if exact is not None and exact in named:
        return exact
    rows = {row for row in named if _becomes(kb.ids[row], cell)}
    rows = rows or {row for row in [exact, *map(kb.row_of, _with_zeros(cell))] if row is not None}
    if len(rows) > 1:
        ids = ", ".join(sorted(kb.ids[row] for row in rows))
        raise InputError(f"a spreadsheet shows the ids {ids} alike; put the name of the right one beside it")
    if rows:
        return rows.pop()
    if (capitalised := kb.row_of(cell.upper())) is not None:
        return capitalised
    if _NUMBER.fullmatch(cell) and "e" in cell.lower():
        raise InputError("a spreadsheet has rounded the id; format its cell as text, and enter it again")
    raise InputError("the vocabulary has no concept with this id")
