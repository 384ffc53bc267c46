"""Whether the mention is a variant of one of the concept's names, and how it is written beside that."""

import numpy as np

from ...core.arrays import locate
from ...kb.normalize import written_form
from ...retrieval.variants import INFLECTION, SHORT_FORM, variant_names
from ...table import Columns
from ...table.candidates import pair_keys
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


def _kinds(pairs: Pairs, query: np.ndarray, synonyms: np.ndarray) -> np.ndarray:
    """For each row, a bit for each kind of variant that its name is."""
    asked, names, kinds = pairs.queries.once(variant_names).T
    if not len(asked):
        return np.zeros(len(query), np.int64)
    keys, first = np.unique(pair_keys(asked, names), return_index=True)
    places, is_variant = locate(keys, pair_keys(query, pairs.kb.synonym_names[synonyms]))
    return np.bitwise_or.reduceat(1 << kinds, first)[places] * is_variant


@feature(*_KINDS, "canonical_inflection", "canonical_variant", "same_letters", "same_short_form_letters")
def variants(pairs: Pairs) -> Columns:
    rows, items = pairs.rows, pairs.queries.items
    kinds = _kinds(pairs, rows.query, rows.synonym)
    canonical = _kinds(pairs, pairs.query, pairs.kb.first_synonym[pairs.concept])
    # Capitals tell a mouse's Tnf from a human's TNF, and hearing aids from AIDS.
    close = (kinds & (1 << INFLECTION | 1 << SHORT_FORM)).nonzero()[0]
    same = np.zeros((rows.size, 2), bool)
    for row, text in zip(close.tolist(), pairs.kb.synonyms.texts(rows.synonym[close]), strict=True):
        query, letters = items[rows.query[row]], _letters(text)
        same[row] = letters == _letters(query.text), letters == _letters(query.short_form)
    every = np.bitwise_or.reduceat(kinds, pairs.starts)
    return {name: every >> kind & 1 for kind, name in enumerate(_KINDS)} | {
        "canonical_inflection": canonical >> INFLECTION & 1,
        "canonical_variant": canonical > 1,
        "same_letters": pairs.maximum(same[:, 0]),
        "same_short_form_letters": pairs.maximum(same[:, 1]),
    }


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).removesuffix("s")


@feature("same_writing", "name_is_capitals")
def writing(pairs: Pairs) -> Columns:
    """For an exact name: whether its signs and capitals are the mention's, but for those that start a word."""
    rows, items = pairs.rows, pairs.queries.items
    exact, values = (rows.columns["exact"] > 0).nonzero()[0], np.zeros((rows.size, 2), bool)
    for row, text in zip(exact.tolist(), pairs.kb.synonyms.texts(rows.synonym[exact]), strict=True):
        values[row] = written_form(text) == written_form(items[rows.query[row]].text), text.isupper()
    return {"same_writing": pairs.maximum(values[:, 0]), "name_is_capitals": values[pairs.starts, 1]}
