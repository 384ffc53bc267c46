"""The stages around a second, dearer look at some candidates."""

from dataclasses import dataclass

import numpy as np

from ..table import Candidates, Queries, Retriever, Stage
from .scorer import log_odds

EARLIER_SCORE = "pre_ranker"


@dataclass(frozen=True)
class Unsure:
    """Keeps the queries whose best score is not `sure`, nor `likely` and `clear_lead` times the next.

    Those under `hopeless` go too: their concept is seldom in the vocabulary at all.
    """

    hopeless: float
    sure: float
    likely: float
    clear_lead: float
    shared_sure: float  # for a name that several concepts have, whose context the generator can weigh
    short_forms: bool  # whether it gets those shared names too; it mostly knows their usual meaning

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        query, best = candidates.query, candidates.top_scores(len(queries))
        rivals = np.bincount(query, candidates.score * self.clear_lead > best[query], len(best))
        is_sure = (best >= self.sure) | ((best >= self.likely) & (rivals == 1))
        is_open = (best < self.shared_sure) & (self.short_forms or ~queries.is_short_form)
        return candidates.take(np.where(queries.is_shared, is_open, ~is_sure & (best >= self.hopeless))[query])


@dataclass(frozen=True)
class Shortlist:
    """Keeps each query's `count` best rows, less those under `least_share` of its best score."""

    count: int
    least_share: float

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        best = candidates.best(self.count)
        return best.take(best.score >= self.least_share * best.top_scores(len(queries))[best.query])


@dataclass(frozen=True)
class Restore:
    """Adds a retriever's rows, for the queries that the table still has."""

    retriever: Retriever

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        if not candidates.size:
            return candidates
        found, is_present = self.retriever(queries), np.bincount(candidates.query, minlength=len(queries)) > 0
        return Candidates.joined([candidates, found.take(is_present[found.query])])


@dataclass(frozen=True)
class WithEarlierScore:
    """Runs a stage, and adds each concept's score before it as a column: the re-ranker sees few of its rivals."""

    stage: Stage

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        found = self.stage(queries, candidates)
        return found.with_columns(**{EARLIER_SCORE: log_odds(found.scores_in(candidates))}) if found.size else found


@dataclass(frozen=True)
class Rerank:
    """Runs a stage that scores some concepts again. The others stay as near misses, behind those."""

    stage: Stage

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        scored, ceilings = self.stage(queries, candidates), np.ones(len(queries))
        if not scored.size:
            return candidates
        np.minimum.at(ceilings, scored.query, scored.score)
        behind = candidates._replace(score=np.minimum(candidates.score, ceilings[candidates.query]), columns={})
        return Candidates.joined([scored, behind]).first_per_concept()
