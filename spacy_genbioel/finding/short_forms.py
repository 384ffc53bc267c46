"""A short form that its text defines is as likely a mention as the span that it stands for."""

import numpy as np

from ..table.candidates import pair_keys
from .proposals import FIRST, KIND, LAST, SHORT_FORM
from .spans import Spans
from .tokens import OPENING

NO_SPAN = -1


def long_form_spans(spans: Spans, gate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each short form, the likeliest span before its brackets, or `NO_SPAN`; and whether that is all of it."""
    table, found, is_whole = spans.table, np.full(len(spans), NO_SPAN), np.zeros(len(spans), bool)
    is_short = table[:, KIND] == SHORT_FORM
    if not is_short.any():
        return found, is_whole
    before = (~is_short & (spans.tokens.breaks[table[:, LAST] + 1] == OPENING)).nonzero()[0]
    before, rows = before[gate[before].argsort(kind="stable")], is_short.nonzero()[0]
    ending_at = dict(zip((table[before, LAST] + 1).tolist(), before.tolist(), strict=True))
    places = spans.take(rows).offsets()
    keys = [(document, spans.texts[document][start:end].removesuffix("s")) for document, start, end in places]
    defined: dict[tuple[int, str], tuple[int, bool]] = {}
    for key, first, (document, start, end) in zip(keys, table[rows, FIRST].tolist(), places, strict=True):
        if first in ending_at and key not in defined:
            long_form, row = spans.abbreviations[document].first[spans.texts[document][start:end]], ending_at[first]
            defined[key] = (
                row,
                spans.joined[spans.tokens.starts[table[row, FIRST]] : spans.tokens.ends[first - 1]] == long_form,
            )
        elif first in ending_at:  # it may be defined anew, which the cascade follows
            defined[key] = defined[key][0], False
    found[rows], is_whole[rows] = zip(*(defined.get(key, (NO_SPAN, False)) for key in keys), strict=True)
    return found, is_whole


def shared_scores(spans: Spans, concepts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The scores, raised for each short form to the best that its concept has in its text."""
    is_short = spans.table[:, KIND] == SHORT_FORM
    if not is_short.any():
        return scores
    groups, best = np.unique(pair_keys(spans.documents, concepts), return_inverse=True)[1], np.zeros_like(scores)
    np.maximum.at(best, groups, scores)
    return np.where(is_short, best[groups], scores)
