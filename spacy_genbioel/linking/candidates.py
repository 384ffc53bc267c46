"""From rows of the vocabulary to the candidates that users see."""

import numpy as np

from ..core.arrays import run_starts
from ..kb import Vocabulary
from .link import Candidate, Ranking


def describe(kb: Vocabulary, synonyms: np.ndarray, scores: np.ndarray) -> list[Candidate]:
    concepts = kb.synonym_concepts[synonyms]
    columns = (
        kb.ids.texts(concepts),
        kb.synonyms.texts(kb.first_synonym[concepts]),
        kb.synonyms.texts(synonyms),
    )
    return list(map(Candidate, *columns, scores.tolist()))


def rankings(kb: Vocabulary, count: int, owners: np.ndarray, synonyms: np.ndarray, scores: np.ndarray) -> list[Ranking]:
    """One ranking for each of `count` owners, from rows sorted by owner and then best first."""
    candidates = describe(kb, synonyms, scores)
    bounds = owners.searchsorted(np.arange(count + 1)).tolist()
    return [Ranking(tuple(candidates[start:end])) for start, end in zip(bounds, bounds[1:], strict=False)]


def first_per_concept(kb: Vocabulary, owners: np.ndarray, synonyms: np.ndarray) -> np.ndarray:
    """The places, in order, where each owner meets each concept for the first time."""
    keys = owners.astype(np.int64) << 32 | kb.synonym_concepts[synonyms]
    order = keys.argsort(kind="stable")
    return np.sort(order[run_starts(keys[order])])
