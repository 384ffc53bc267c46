"""Which of the scored spans stand: those that beat the spans that they overlap, and the names inside those."""

import numpy as np

from ..core.arrays import unpack
from ..core.kernels import compiled
from ..table.candidates import pair_keys
from .features import Names, is_coordinated
from .lexicon import Lexicon
from .proposals import DERIVED, FIRST, KIND, LAST, MOVED, NAME, NAMED, NO_NAME, SWAPPED, is_plain
from .rivals import any_in_gap
from .spans import Spans
from .tokens import HYPHEN, SPACE, TITLE, Tokens
from .words import IS_MINOR, Words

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


def are_phrases(spans: Spans, lexicon: Lexicon) -> np.ndarray:
    """Whether each span is a name of several words, in their order. Few of those are anything but a mention."""
    table, is_minor = spans.table, spans.words.traits[:, IS_MINOR]
    firsts, lasts = table[:, FIRST], table[:, LAST]
    is_name = (table[:, KIND] == NAMED) & is_plain(table) & ~table[:, [DERIVED, MOVED, SWAPPED]].any(1)
    is_spaced = (spans.tokens.breaks[lasts] == SPACE) | (spans.tokens.breaks[lasts] == HYPHEN)
    has_minor_end = is_minor[spans.rows[firsts]] + is_minor[spans.rows[lasts]] > 0
    return is_name & (lasts > firsts) & is_spaced & ~has_minor_end & ~lexicon.capitalised[table[:, NAME]]


def are_minor_words(spans: Spans) -> np.ndarray:
    """Whether each span is one word such as "all" or "was", not in capitals."""
    firsts = spans.table[:, FIRST]
    is_minor = spans.words.traits[spans.rows[firsts], IS_MINOR] > 0
    return (firsts == spans.table[:, LAST]) & is_minor & (spans.tokens.shapes[firsts] <= TITLE)


def nested_names(spans: Spans, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The spans that are a name and lie inside a winner, and that winner."""
    table, reach = spans.table, np.full(len(spans.rows), -1)
    np.maximum.at(reach, table[wins, FIRST], pair_keys(table[wins, LAST], wins.nonzero()[0]))
    ends, outer = unpack(np.maximum.accumulate(reach)[table[:, FIRST]])
    is_nested = (ends >= table[:, LAST]) & ~wins & (table[:, NAME] != NO_NAME) & is_plain(table)
    return is_nested.nonzero()[0], outer[is_nested]
