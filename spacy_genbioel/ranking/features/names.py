"""How the proposed names of a concept compare with the mention."""

import numpy as np

from ...core.kernels import compiled
from ...embeddings.index import head_keys
from ...table import Columns
from .pairs import NAME_COLUMNS, Pairs, feature

_WIDEST_LEAD = 0.4
_SIMILARITIES = ("embedding", "cosine", "mention_aligned", "name_aligned")
# These count against a name, so a concept has those of its nearest name.
_FAULTS = ("lacks_code", "adds_code", "mention_unaligned", "name_unaligned")


@feature(*NAME_COLUMNS)
def best_values(pairs: Pairs) -> Columns:
    columns = dict(zip(NAME_COLUMNS, pairs.maximum(pairs.name_table).T, strict=True))
    return columns | {name: pairs.best.columns[name] for name in _FAULTS}


@feature("name_is_shared", "canonical", "annotated_uses")
def standing(pairs: Pairs) -> Columns:
    uses = pairs.kb.synonym_uses[pairs.rows.synonym] * (pairs.rows.columns["exact"] > 0)
    return {
        "name_is_shared": pairs.queries.is_shared[pairs.query],
        "canonical": pairs.kb.first_synonym[pairs.concept] == pairs.best.synonym,
        "annotated_uses": np.log1p(np.add.reduceat(uses, pairs.starts)),
    }


@feature("same_head", "share_of_head", "same_canonical_head", "share_of_canonical_head")
def heads(pairs: Pairs) -> Columns:
    """Whether the main nouns agree, and how few other concepts that fit the label have that noun."""
    own = head_keys([query.text for query in pairs.queries.items])[pairs.query]
    columns: Columns = {}
    for name, synonyms in (("head", pairs.best.synonym), ("canonical_head", pairs.kb.first_synonym[pairs.concept])):
        same = pairs.queries.indexes.embeddings.heads[pairs.kb.synonym_names[synonyms]] == own
        fitting = same & ~pairs["label_disagrees"]
        columns |= {f"same_{name}": same, f"share_of_{name}": fitting / np.maximum(1, pairs.query_total(fitting))}
    return columns


@compiled
def _lead(query: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How far each row is ahead of its query's other rows, if it is."""
    firsts, seconds = np.zeros(query[-1] + 1, np.float32), np.zeros(query[-1] + 1, np.float32)
    for row, own in enumerate(query):
        seconds[own] = max(seconds[own], min(firsts[own], values[row]))
        firsts[own] = max(firsts[own], values[row])
    leads = np.empty(len(query), np.float32)
    for row, own in enumerate(query):
        leads[row] = min(max(values[row] - seconds[own], 0), _WIDEST_LEAD)
    return leads


@feature("embedding_lead", "cosine_lead")
def leads(pairs: Pairs) -> Columns:
    return {f"{name}_lead": _lead(pairs.query, pairs[name]) for name in ("embedding", "cosine")}


@feature(*(f"{name}_distance" for name in _SIMILARITIES))
def distances(pairs: Pairs) -> Columns:
    """On a log scale, since the step from 0.9 to 0.97 says more than that from 0.5 to 0.6."""
    return {f"{name}_distance": np.log(1.02 - np.minimum(pairs[name], 1)) for name in _SIMILARITIES}
