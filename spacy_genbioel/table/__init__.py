"""What every stage of linking takes and returns: a batch of queries, and a table of their candidates."""

from .candidates import Candidates, Columns
from .indexes import Indexes
from .queries import NO_ROW, Queries, Query
from .stages import Chain, Otherwise, Retrieve, Retriever, Stage

__all__ = [
    "NO_ROW",
    "Candidates",
    "Chain",
    "Columns",
    "Indexes",
    "Otherwise",
    "Queries",
    "Query",
    "Retrieve",
    "Retriever",
    "Stage",
]
