"""Scores for the mentions that exact matching has settled."""

from dataclasses import dataclass

import numpy as np

from ..table import Candidates, Queries, Stage


@dataclass(frozen=True)
class Fixed:
    """A stage: one score for every row."""

    score: float

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        return candidates._replace(score=np.full(candidates.size, self.score))


@dataclass(frozen=True)
class Confirm:
    """Scores the exact names with a stage, and drops those under `least`, so that later stages look at their rivals.

    A prior is the user's own convention, and stays as it is.
    """

    stage: Stage
    least: float

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        by_prior = np.array([query.by_prior for query in queries.items])[candidates.query]
        names = candidates.take(~by_prior)
        if not names.size:
            return candidates
        scored = self.stage(queries.take(names.query), names._replace(query=np.arange(names.size)))
        scored = scored._replace(query=names.query[scored.query])
        return Candidates.joined([candidates.take(by_prior), scored.take(scored.score >= self.least)])
