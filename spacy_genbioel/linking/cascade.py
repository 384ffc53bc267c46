"""A way to link: mentions become queries, and stages fill a table with their scored candidates."""

from dataclasses import dataclass
from typing import NamedTuple

from ..table import Candidates, Chain, Queries
from .querying import Documents, QueryBuilder


class Ranked(NamedTuple):
    queries: Queries
    places: list[list[int]]  # each mention's query
    candidates: Candidates


@dataclass(frozen=True)
class Cascade:
    build_queries: QueryBuilder
    stages: Chain

    def __call__(self, documents: Documents) -> Ranked:
        queries, places = self.build_queries(documents)
        return Ranked(queries, places, self.stages(queries) if len(queries) else Candidates.empty())
