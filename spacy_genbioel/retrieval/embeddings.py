"""Names whose words mean what the mention's do."""

from ..table import Candidates, Queries
from . import source
from .names import NAMES_PER_CONCEPT, first_concepts


@source("embeddings")
def by_embeddings(queries: Queries, depth: int) -> Candidates:
    found = queries.indexes.embeddings.search(queries.vectors, NAMES_PER_CONCEPT * depth)
    return first_concepts(queries.kb, *found, depth)
