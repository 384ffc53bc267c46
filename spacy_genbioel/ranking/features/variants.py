"""Whether the mention is a variant of one of the concept's names, and how it is written beside that."""

import numpy as np

from ...core.kernels import compiled
from ...kb.normalize import written_form
from ...retrieval.variants import INFLECTION, SHORT_FORM, variant_names
from ...table import Columns
from .pairs import Pairs, feature

_KINDS = (
    "is_inflection",
    "is_word_form",
    "is_symbol",
    "is_loose_short_form",
    "is_trimmed",
    "is_abbreviated_species",
    "is_usual_species",
)
_FLAGS = (*_KINDS, "same_letters", "same_short_form_letters")
_BITS = np.arange(len(_FLAGS))[:, None]


@compiled
def _kinds(variants: np.ndarray, query: np.ndarray, names: np.ndarray) -> np.ndarray:
    """For each row, a bit for each kind of variant that its name is. Both are sorted by query."""
    kinds, first = np.zeros(len(query), np.int64), 0
    for row, own in enumerate(query):
        while first < len(variants) and variants[first, 0] < own:
            first += 1
        for place in range(first, len(variants)):
            if variants[place, 0] != own or variants[place, 1] > names[row]:
                break
            kinds[row] |= (variants[place, 1] == names[row]) << variants[place, 2]
    return kinds


@feature(*_FLAGS, "canonical_inflection", "canonical_variant")
def variants(pairs: Pairs) -> Columns:
    rows, items, found = pairs.rows, pairs.queries.items, pairs.queries.once(variant_names)
    kinds = _kinds(found, rows.query, pairs.kb.synonym_names[rows.synonym].astype(np.int64))
    canonical = _kinds(found, pairs.query, pairs.canonical_name)
    # Capitals tell a mouse's Tnf from a human's TNF, and hearing aids from AIDS.
    close = (kinds & (1 << INFLECTION | 1 << SHORT_FORM)).nonzero()[0]
    for row, text in zip(close.tolist(), pairs.kb.synonyms.texts(rows.synonym[close]), strict=True):
        query, letters = items[rows.query[row]], _letters(text)
        kinds[row] |= ((letters == _letters(query.text)) + 2 * (letters == _letters(query.short_form))) << len(_KINDS)
    flags = np.bitwise_or.reduceat(kinds, pairs.starts) >> _BITS & 1
    return dict(
        zip(_FLAGS, flags, strict=True),
        canonical_inflection=canonical & 1 << INFLECTION > 0,
        canonical_variant=canonical > 1,
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).removesuffix("s")


@feature("same_writing", "name_is_capitals")
def writing(pairs: Pairs) -> Columns:
    """For an exact name: whether its signs and capitals are the mention's, but for those that start a word."""
    rows, items = pairs.rows, pairs.queries.items
    exact, values = pairs.is_exact.nonzero()[0], np.zeros((rows.size, 2), bool)
    for row, text in zip(exact.tolist(), pairs.kb.synonyms.texts(rows.synonym[exact]), strict=True):
        own = items[rows.query[row]].text
        values[row] = text == own or written_form(text) == written_form(own), text.isupper()
    return {"same_writing": pairs.maximum(values[:, 0]), "name_is_capitals": values[pairs.starts, 1]}
