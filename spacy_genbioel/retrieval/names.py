"""From the names that an index finds to the concepts that have them."""

import numpy as np

from ..core.arrays import run_starts, spread
from ..core.kernels import compiled, holds
from ..kb import Vocabulary
from ..table import Candidates, Queries
from ..table.candidates import pair_keys

MAX_NAMESAKES = 500  # synonyms of one name that are considered
NAMES_PER_CONCEPT = 3  # how many names to ask an index for, to get a concept


@compiled
def _first_concepts(query: np.ndarray, names: np.ndarray, kb: tuple[np.ndarray, ...], count: int) -> np.ndarray:
    (offsets, synonyms, concepts), kept, start, end = kb, np.empty((3, len(query)), np.int64), 0, 0
    for row, own in enumerate(query):
        start, synonym = start if row and own == query[row - 1] else end, synonyms[offsets[names[row]]]
        if end - start < count and not holds(kept[1, start:end], concepts[synonym]):
            kept[0, end], kept[1, end], kept[2, end], end = own, concepts[synonym], synonym, end + 1
    return kept[:, :end]


def first_concepts(kb: Vocabulary, query: np.ndarray, names: np.ndarray, count: int) -> Candidates:
    """From each query's names, best first, the best name of each of its first `count` concepts."""
    arrays = (kb.name_synonyms.offsets, kb.name_synonyms.values, kb.synonym_concepts)
    query, concept, synonym = _first_concepts(query, names, arrays, count)
    return Candidates(query, concept, synonym, np.zeros(len(query)), {})


def synonyms_of(kb: Vocabulary, names: np.ndarray, most: int = MAX_NAMESAKES) -> tuple[np.ndarray, np.ndarray]:
    """The synonyms that are spelt as each name, as (place in `names`, synonym)."""
    starts = kb.name_synonyms.offsets[names]
    places, positions = spread(starts, np.minimum(kb.name_synonyms.offsets[names + 1] - starts, most))
    return places, kb.name_synonyms.values[positions]


def distinct_names(kb: Vocabulary, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each query's each name, in the order of the names, and that name."""
    names = kb.synonym_names[candidates.synonym]
    keys = pair_keys(candidates.query, names)
    order = keys.argsort(kind="stable")
    rows = order[run_starts(keys[order])]
    return rows, names[rows]


def namesakes(queries: Queries, candidates: Candidates) -> Candidates:
    """A stage: one row for every synonym, of any concept, that is spelt as one of the rows is."""
    rows, names = distinct_names(queries.kb, candidates)
    places, synonyms = synonyms_of(queries.kb, names)
    return candidates.take(rows[places])._replace(synonym=synonyms, concept=queries.kb.synonym_concepts[synonyms])
