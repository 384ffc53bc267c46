"""From the table to links. Only this step knows `k` and the threshold."""

import numpy as np

from ..core.arrays import rank_within
from ..table import Candidates, Queries
from .composites import PART
from .link import Candidate, Link


def decide(queries: Queries, candidates: Candidates, k: int, threshold: float) -> list[Link]:
    """A link for each query. Its answers come first: the best row, or a composite's parts in the order of the text."""
    kb, (query, _, _, score, columns) = queries.kb, candidates
    part, passes = columns.get(PART, np.zeros(len(query))), score >= threshold
    order = np.lexsort((-score, part, ~passes, part == 0, query))
    ranks = rank_within(query)
    is_answer = (part[order] > 0) | (ranks == 0)
    is_kept = is_answer | (ranks < k)
    kept, is_linked = candidates.take(order[is_kept]), (is_answer & passes[order])[is_kept]

    ids = kb.ids.texts(kept.concept)
    names, synonyms = kb.synonyms.texts(kb.first_synonym[kept.concept]), kb.synonyms.texts(kept.synonym)
    rows = list(map(Candidate, ids, names, synonyms, kept.score.tolist(), strict=False))
    bounds = kept.query.searchsorted(np.arange(len(queries) + 1)).tolist()
    counts = np.bincount(kept.query[is_linked], minlength=len(queries)).tolist()
    return [
        Link(tuple(rows[start:end]), tuple(ids[start : start + count]))
        for start, end, count in zip(bounds, bounds[1:], counts, strict=False)
    ]
