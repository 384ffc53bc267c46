"""Retrievers and stages, and the ways to put them together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .candidates import Candidates
from .queries import Queries

Retriever = Callable[[Queries], Candidates]
Stage = Callable[[Queries, Candidates], Candidates]  # adds rows or columns, or drops rows


class Chain(tuple[Stage, ...]):
    """One stage after another."""

    def __new__(cls, *stages: Stage) -> Chain:
        return super().__new__(cls, stages)

    def __call__(self, queries: Queries, candidates: Candidates | None = None) -> Candidates:
        table = Candidates.empty() if candidates is None else candidates
        for stage in self:
            table = stage(queries, table)
        return table


class Retrieve(tuple[Retriever, ...]):
    """Adds the rows that some retrievers find."""

    def __new__(cls, *retrievers: Retriever) -> Retrieve:
        return super().__new__(cls, retrievers)

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        return Candidates.joined([candidates, *(retriever(queries) for retriever in self)])


@dataclass(frozen=True)
class Otherwise:
    """Runs a chain on the queries that have no candidate yet, a block at a time, which bounds its memory."""

    chain: Chain
    block: int = 512

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        waiting = (np.bincount(candidates.query, minlength=len(queries)) == 0).nonzero()[0]
        tables = [candidates]
        for start in range(0, len(waiting), self.block):
            rows = waiting[start : start + self.block]
            found = self.chain(queries.take(rows))
            tables.append(found._replace(query=rows[found.query]))
        return Candidates.joined(tables)
