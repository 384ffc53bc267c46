"""Which name counts: its kind and source, the concept's own name, and its place in the hierarchy."""

import numpy as np

from ...core.kernels import compiled, place_of
from ...kb.concept import KINDS
from ...table import Columns
from .pairs import Pairs, feature

_LESSER_KINDS = ("related", "broad", "narrow", "abbreviation")
_LESSER = tuple(map(KINDS.index, _LESSER_KINDS))
_STANDING = (
    *(f"is_{kind}" for kind in _LESSER_KINDS),
    "is_borrowed",
    "namesakes",
    "canonical",
    "popularity",
    "children",
    "annotated_uses",
)
_CANONICAL = ("canonical_exact", "canonical_cosine", "canonical_embedding", "canonical_words")
_RELATIVES = ("listed_children", "nearer_than_parent", "has_listed_parent")


@compiled
def _standing(pairs: tuple[np.ndarray, ...], rows: tuple[np.ndarray, ...], kb: tuple[np.ndarray, ...]) -> np.ndarray:
    (starts, concepts, synonyms, names), (is_exact, uses), (kinds, sources, namesakes, firsts, children) = (
        pairs,
        rows,
        kb,
    )
    table = np.zeros((len(_STANDING), len(starts)), np.float32)
    for pair, concept in enumerate(concepts):
        synonym, name, used = synonyms[pair], names[pair], 0
        for column, kind in enumerate(_LESSER):
            table[column, pair] = kinds[synonym] == kind
        for row in range(starts[pair], starts[pair + 1] if pair + 1 < len(starts) else len(uses)):
            used += uses[row] * is_exact[row]
        table[4, pair], table[5, pair] = sources[synonym] > 0, np.log(min(namesakes[name + 1] - namesakes[name], 20))
        table[6, pair], table[7, pair] = (
            firsts[concept] == synonym,
            np.log(min(firsts[concept + 1] - firsts[concept], 60)),
        )
        table[8, pair], table[9, pair] = (
            np.log(1 + min(children[concept + 1] - children[concept], 50)),
            np.log(1 + used),
        )
    return table


@feature(*_STANDING)
def standing(pairs: Pairs) -> Columns:
    kb = pairs.kb
    arrays = (kb.synonym_kinds, kb.synonym_sources, kb.name_synonyms.offsets, kb.first_synonym, kb.children.offsets)
    rows = (pairs.is_exact, kb.synonym_uses[pairs.rows.synonym])
    table = _standing((pairs.starts, pairs.concept, pairs.synonym, pairs.name), rows, arrays)
    return dict(zip(_STANDING, table, strict=True))


@feature(*_CANONICAL)
def canonical_name(pairs: Pairs) -> Columns:
    queries, index, names = pairs.queries, pairs.queries.indexes.embeddings, pairs.canonical_name
    return {
        "canonical_exact": queries.exact_names[pairs.query, 0] == names,
        "canonical_cosine": pairs.kb.lexical.compare(queries.spellings, pairs.query, names)[0],
        "canonical_embedding": index.cosines(queries.vectors, pairs.query, names),
        "canonical_words": np.log1p(np.minimum(index.names.offsets[1:][names] - index.names.offsets[names], 10)),
    }


@compiled
def _relatives(
    query: np.ndarray, concept: np.ndarray, nearness: np.ndarray, parents: tuple[np.ndarray, ...]
) -> np.ndarray:
    (offsets, values), table = parents, np.zeros((len(_RELATIVES), len(query)), np.float32)
    keys = np.empty(len(query), np.int64)
    for pair in range(len(query)):
        keys[pair] = query[pair] << 32 | concept[pair]
    for pair in range(len(query)):
        best = np.float32(0)
        for place in range(offsets[concept[pair]], offsets[concept[pair] + 1]):
            parent = place_of(keys, query[pair] << 32 | values[place])
            if parent >= 0:
                table[0, parent], table[2, pair], best = table[0, parent] + 1, 1, max(best, nearness[parent])
        table[1, pair] = (nearness[pair] - best) * table[2, pair]
    for pair in range(len(query)):
        table[0, pair] = np.log(1 + table[0, pair])
    return table


@feature(*_RELATIVES)
def relatives(pairs: Pairs) -> Columns:
    """Among the query's other candidates."""
    parents, nearness = pairs.kb.parents, pairs["cosine"] + pairs["embedding"]
    table = _relatives(pairs.query, pairs.concept, nearness, (parents.offsets, parents.values))
    return dict(zip(_RELATIVES, table, strict=True))
