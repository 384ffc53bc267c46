"""Names that are spelt like the mention."""

from ..table import Candidates, Queries
from . import source
from .names import NAMES_PER_CONCEPT, first_concepts


@source("ngrams")
def by_ngrams(queries: Queries, depth: int) -> Candidates:
    return first_concepts(queries.kb, *queries.kb.lexical.search(queries.spellings, NAMES_PER_CONCEPT * depth), depth)
