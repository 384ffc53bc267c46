"""Names that are the mention itself: as it stands, inflected or reordered, or as its short form."""

import numpy as np

from ..table import NO_ROW, Candidates, Queries
from . import source
from .names import synonyms_of

_LOOSE_NAMES = 2
_CANONICAL_NAMES = 32  # for one shared name


def _names(queries: Queries, form: int) -> tuple[np.ndarray, np.ndarray]:
    query = (queries.exact_names[:, form] != NO_ROW).nonzero()[0]
    return query, queries.exact_names[query, form]


@source("exact")
def exact_names(queries: Queries, depth: int) -> Candidates:
    """Also the canonical names of the concepts that have the name, which can tell those apart."""
    kb, (query, names) = queries.kb, _names(queries, 0)
    if not len(query):
        return Candidates.empty()
    places, synonyms = synonyms_of(kb, names, _CANONICAL_NAMES)
    canonical = Candidates.of(kb, query[places], kb.first_synonym[kb.synonym_concepts[synonyms]])
    return Candidates.joined([Candidates.of_names(kb, query, names), canonical])


@source("inflected")
def inflected_names(queries: Queries, depth: int) -> Candidates:
    return Candidates.of_names(queries.kb, *queries.kb.loose_names(queries.names, _LOOSE_NAMES))


@source("short_form")
def short_forms(queries: Queries, depth: int) -> Candidates:
    return Candidates.of_names(queries.kb, *_names(queries, 1))


def settled(queries: Queries) -> Candidates:
    """The one candidate of each query that exact matching has settled."""
    synonyms = np.array([query.settled for query in queries.items], np.int64)
    query = (synonyms != NO_ROW).nonzero()[0]
    return Candidates.of(queries.kb, query, synonyms[query])
