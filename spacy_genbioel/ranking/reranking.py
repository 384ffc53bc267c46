"""The stages around a second, dearer look at some candidates."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..mentions.composites import splittings
from ..table import Candidates, Queries, Retriever, Stage
from .scorer import log_odds
from .search import SearchSettings

EARLIER_SCORE = "pre_ranker"


@dataclass(frozen=True)
class Unsure:
    """Keeps the queries that are worth the generator's time."""

    search: SearchSettings

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        search, query, best = self.search, candidates.query, candidates.top_scores(len(queries))
        rivals = np.bincount(query, candidates.score * search.clear_lead > best[query], len(best))
        is_sure = (best >= search.sure) | ((best >= search.search_below) & (rivals == 1))
        is_open = (best < search.shared_sure) & (search.shared_short_forms or ~queries.is_short_form)
        is_asked = np.where(queries.is_shared, is_open, ~is_sure & (best >= search.hopeless))
        if not search.composites:
            is_asked[is_asked] = [not splittings(one.text) for one in compress(queries.items, is_asked)]
        return candidates.take(is_asked[query])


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
