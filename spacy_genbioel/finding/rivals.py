"""What the chooser knows besides: a span's link, and those of the spans that overlap it or share its text."""

from typing import NamedTuple

import numpy as np

from ..core.kernels import compiled, inlined
from .features import Names, neighbours
from .lexicon import MOST_WORDS, Lexicon
from .proposals import FIRST, GAP_END, GAP_START, KIND, LAST, NAME, NAMED, NO_NAME, SHORT_FORM
from .spans import Spans
from .words import AFFINITY, IS_MINOR, Words

_LINK_COLUMNS, _WORD_COLUMNS, _RIVAL_COLUMNS = 14, 8, 15
_FARTHEST_RIVAL = 2 * MOST_WORDS  # tokens
_NEAR = 100


class Links(NamedTuple):
    """For each span. The first two are the gate's; the others are of the best candidate, or 0 if it has none."""

    gate: np.ndarray
    label: np.ndarray  # its likeliest output
    synonym: np.ndarray
    concept: np.ndarray
    score: np.ndarray
    runner_up: np.ndarray
    is_sure: np.ndarray  # it was linked to its name, without the cascade
    is_plain_name: np.ndarray  # it is that name, but for number and order


@inlined
def _own(proposal: np.ndarray, row: int, links: Links, names: Names, out: np.ndarray) -> None:
    score, concept = links.score[row], links.concept[row]
    out[0], out[1], out[2] = score, np.log((score + 0.01) / (1.01 - score)), links.runner_up[row]
    out[3], out[4] = links.is_sure[row], names.firsts[concept] == links.synonym[row]
    out[5] = np.log1p(min(names.children[concept + 1] - names.children[concept], 50))
    out[6] = np.log(min(names.firsts[concept + 1] - names.firsts[concept], 20))
    out[8], out[9 + names.classes[concept]] = links.label[row], 1
    if proposal[NAME] != NO_NAME:
        for synonym in names.synonyms[names.offsets[proposal[NAME]] : names.offsets[proposal[NAME] + 1]][:100]:
            out[7] = out[7] or names.concepts[synonym] == concept


@inlined
def _has(name: np.ndarray, row: int, words: Words, lexicon: Lexicon) -> bool:
    found = False
    for word in name:
        found |= lexicon.keys[word] == words.keys[row, 0] or lexicon.keys[word] == words.keys[row, 1]
    return found


@inlined
def _words(
    own: np.ndarray, around: tuple[int, ...], name: np.ndarray, words: Words, lexicon: Lexicon, out: np.ndarray
) -> None:
    """Which of the span's words, and of those beside it, the linked name has."""
    for place, row in enumerate(around):
        out[place] = _has(name, row, words, lexicon)
    shared = 0
    for row in own:
        if _has(name, row, words, lexicon):
            shared += 1
        elif not words.traits[row, IS_MINOR]:
            out[4], out[5] = out[4] + 1, max(out[5], words.traits[row, AFFINITY] / 4)
    out[6], out[7] = min(max(len(name) - shared, 0), 4), min(shared, 4)


@inlined
def _rivals(row: int, table: np.ndarray, links: Links, out: np.ndarray) -> None:
    """The best of the spans around this one, inside it and across it, and of those with the same concept."""
    first, last, start = table[row, FIRST], table[row, LAST], row
    while start and table[start - 1, FIRST] >= first - _FARTHEST_RIVAL:
        start -= 1
    for other in range(start, len(table)):
        begin, end = table[other, FIRST], table[other, LAST]
        if begin > last:
            break
        is_beside = any_in_gap(table[row], begin, end) or any_in_gap(table[other], first, last)
        if other == row or end < first:
            continue
        kind = 0 if begin <= first and end >= last else 4 if begin >= first and end <= last else 8
        strength = np.sqrt(links.score[other]) * links.gate[other]
        if is_beside:
            out[12 + (kind > 0)] = max(out[12 + (kind > 0)], strength)
            continue
        out[kind], out[kind + 1] = (
            max(out[kind], strength),
            max(out[kind + 1], links.score[other] * np.sqrt(links.gate[other])),
        )
        out[kind + 2] = max(out[kind + 2], strength * (table[other, KIND] == NAMED))
        out[kind + 3] = max(out[kind + 3], strength * (links.concept[other] == links.concept[row]))
    out[14] = np.sqrt(links.score[row]) * links.gate[row] - max(out[0], out[4], out[8])


@inlined
def any_in_gap(proposal: np.ndarray, first: int, last: int) -> bool:
    """Whether a span starts or ends in the proposal's gap."""
    return proposal[GAP_START] <= first < proposal[GAP_END] or proposal[GAP_START] <= last < proposal[GAP_END]


@compiled
def _describe(
    table: np.ndarray,
    breaks: np.ndarray,
    rows: np.ndarray,
    words: Words,
    lexicon: Lexicon,
    names: Names,
    links: Links,
    linked: np.ndarray,
) -> np.ndarray:
    matrix = np.zeros((len(table), _LINK_COLUMNS + _WORD_COLUMNS + _RIVAL_COLUMNS + 5), np.float32)
    for row in range(len(table)):
        proposal, out = table[row], matrix[row]
        name = lexicon.words[lexicon.offsets[linked[row]] : lexicon.offsets[linked[row] + 1]]
        _own(proposal, row, links, names, out)
        own = rows[proposal[FIRST] : proposal[LAST] + 1]
        _words(own, neighbours(proposal, breaks, rows), name, words, lexicon, out[_LINK_COLUMNS:])
        _rivals(row, table, links, out[_LINK_COLUMNS + _WORD_COLUMNS :])
    return matrix


@compiled
def _elsewhere(groups: np.ndarray, wordings: np.ndarray, strengths: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each span, the greatest strength in its group under another wording. `order` has the strongest first."""
    best, found = np.zeros((len(groups), 2), np.float32), np.empty(len(groups), np.float32)
    leaders = np.zeros(len(groups), np.int64)
    for row in order:
        group = groups[row]
        if not best[group, 0]:
            best[group, 0], leaders[group] = strengths[row], wordings[row]
        elif wordings[row] != leaders[group]:
            best[group, 1] = max(best[group, 1], strengths[row])
    for row, group in enumerate(groups):
        found[row] = best[group, int(wordings[row] == leaders[group])]
    return found


@compiled
def _density(table: np.ndarray, strengths: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How thick likely mentions lie near each span, less those that it overlaps, and how many tokens are near.

    In a text about the vocabulary's own subject, even a short or common name is mostly a mention.
    """
    marks, found = np.zeros(ends.max() + 1 if len(ends) else 1), np.empty((len(table), 2), np.float32)
    for row, strength in enumerate(strengths):
        for token in range(table[row, FIRST], table[row, LAST] + 1):
            marks[token + 1] = max(marks[token + 1], strength)
    totals = marks.cumsum()
    for row in range(len(table)):
        first, after = table[row, FIRST], table[row, LAST] + 1
        start, end = max(starts[row], first - _NEAR), min(ends[row], after + _NEAR)
        near, total = end - start - (after - first), totals[end] - totals[start] - (totals[after] - totals[first])
        found[row, 0], found[row, 1] = np.sqrt((max(total, 0) + 0.5) / (near + 5)), np.log1p(near) / 4
    return found


def link_features(spans: Spans, links: Links, lexicon: Lexicon, names: Names, linked: np.ndarray) -> np.ndarray:
    """`linked` is the name of each span's synonym."""
    table = spans.table
    matrix = _describe(table, spans.tokens.breaks, spans.rows, spans.words, lexicon, names, links, linked)
    documents, bounds, groups = spans.documents, spans.token_bounds, spans.groups(links.concept)
    strengths, wordings = links.score * links.gate * (table[:, KIND] != SHORT_FORM), spans.rows[table[:, LAST]]
    matrix[:, -5:-3] = _density(table, strengths, bounds[documents], bounds[documents + 1])
    matrix[:, -3] = links.is_plain_name
    # A short form is as likely a mention as its long form is.
    matrix[:, -2] = _elsewhere(groups, wordings, strengths, (-strengths).argsort(kind="stable"))
    matrix[:, -1] = np.log((links.gate + 0.003) / (1.003 - links.gate))
    return matrix
