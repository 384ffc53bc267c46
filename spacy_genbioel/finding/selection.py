"""Which of the scored spans stand: those that beat the spans that they overlap, and the names inside those."""

import numpy as np

from ..core.kernels import compiled
from ..table.candidates import pair_keys
from .features import Names, is_coordinated
from .proposals import FIRST, KIND, LAST, NAME, NO_NAME, SHORT_FORM, is_plain
from .rivals import Links, any_in_gap
from .spans import Spans
from .tokens import Tokens
from .words import Words

NO_OWNER = -1


@compiled
def _coordinated(table: np.ndarray, tokens: Tokens, rows: np.ndarray, words: Words, names: Names) -> np.ndarray:
    return np.array([is_coordinated(table[row], tokens, rows, words, names) for row in range(len(table))])


@compiled
def _winners(table: np.ndarray, order: np.ndarray, coordinated: np.ndarray, tokens: int) -> np.ndarray:
    """Best first, each span takes its tokens, unless another has them. The members of a list can share words."""
    owners, wins = np.full(tokens, NO_OWNER), np.zeros(len(table), np.bool_)
    for row in order:
        first, last, is_free = table[row, FIRST], table[row, LAST], True
        for token in range(first, last + 1):
            other = owners[token]
            if other != NO_OWNER:
                is_listed = coordinated[row] and any_in_gap(table[row], table[other, FIRST], table[other, LAST])
                is_free &= is_listed or (coordinated[other] and any_in_gap(table[other], first, last))
        if is_free:
            wins[row] = True
            for token in range(first, last + 1):
                if owners[token] == NO_OWNER or coordinated[owners[token]]:
                    owners[token] = row
    return wins


def winners(spans: Spans, names: Names, scores: np.ndarray, passes: np.ndarray) -> np.ndarray:
    """A flag for each span. A tie goes to the earlier span, and then to the longer."""
    table = spans.table
    order = np.lexsort((-table[:, LAST], table[:, FIRST], -scores))
    coordinated = _coordinated(table, spans.tokens, spans.rows, spans.words, names)
    return _winners(table, order[passes[order]], coordinated, len(spans.rows))


def with_short_forms(spans: Spans, links: Links, scores: np.ndarray) -> np.ndarray:
    """The scores, raised for each defined short form to the best that its concept has in its text."""
    is_short = (spans.table[:, KIND] == SHORT_FORM) & (links.score > 0.5)
    if not is_short.any():
        return scores
    groups, best = np.unique(pair_keys(spans.documents, links.concept), return_inverse=True)[1], np.zeros_like(scores)
    np.maximum.at(best, groups, scores)
    return np.where(is_short, best[groups], scores)


def nested_names(spans: Spans, wins: np.ndarray) -> np.ndarray:
    """A flag for each span that is a name, and lies inside a winner."""
    table, reach = spans.table, np.full(len(spans.rows), -1)
    np.maximum.at(reach, table[wins, FIRST], table[wins, LAST])
    is_inside = np.maximum.accumulate(reach)[table[:, FIRST]] >= table[:, LAST]
    return is_inside & ~wins & (table[:, NAME] != NO_NAME) & is_plain(table)
