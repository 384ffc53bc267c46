"""A short form that its text defines is as likely a mention as the span that it stands for."""

import numpy as np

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
    written = [(document, spans.texts[document][start:end]) for document, start, end in spans.take(rows).offsets()]
    keys = [(document, short.removesuffix("s")) for document, short in written]
    defined: dict[tuple[int, str], tuple[int, bool]] = {}
    for key, first, (document, short) in zip(keys, table[rows, FIRST].tolist(), written, strict=True):
        if first in ending_at and key not in defined:
            row = ending_at[first]
            text = spans.joined[spans.tokens.starts[table[row, FIRST]] : spans.tokens.ends[first - 1]]
            defined[key] = row, text == spans.abbreviations[document].first[short]
        elif first in ending_at:  # it may be defined anew, which the cascade follows
            defined[key] = defined[key][0], False
    found[rows], is_whole[rows] = zip(*(defined.get(key, (NO_SPAN, False)) for key in keys), strict=True)
    return found, is_whole


def shared_scores(spans: Spans, concepts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The scores, raised for each short form to the best that its concept has in its text."""
    is_short = spans.table[:, KIND] == SHORT_FORM
    if not is_short.any():
        return scores
    groups, best = spans.groups(concepts), np.zeros_like(scores)
    np.maximum.at(best, groups, scores)
    return np.where(is_short, best[groups], scores)
