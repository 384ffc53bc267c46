"""A cell's phrases, linked one by one. The finder learnt from prose, and can pass over a term in a cell's shorthand."""

import re
from operator import attrgetter

import numpy as np

from ..finding.labels import ConceptLabels
from ..kb import Vocabulary
from ..linking.link import Link, Match
from .placeholders import is_missing, says_nothing

_BREAK = re.compile(r"[,;:]\s|\s[-–—]\s|\s?[()\[\]]\s?|\s(?=\d)")
_MOST_PHRASES = 3

Span = tuple[int, int]


def phrases_of(text: str) -> list[Span]:
    """The first few stretches between commas, dashes and brackets, each as far as a number. A plain term has none."""
    bounds = [0, *(place for one in _BREAK.finditer(text) for place in one.span()), len(text)]
    spans = zip(bounds[::2], bounds[1::2], strict=True) if len(bounds) > 2 else ()
    return [(start, end) for start, end in spans if start < end and not (start and text[start].isdigit())][
        :_MOST_PHRASES
    ]


class Phrases:
    def __init__(self, kb: Vocabulary) -> None:
        self._kb, self._labels = kb, ConceptLabels(kb)

    def _match(self, start: int, end: int, link: Link) -> Match:
        [label] = self._labels(np.array([self._kb.row(link.ids[0])]))
        return Match(start, end, self._labels.names[label], link)

    def added(self, text: str, matches: list[Match], links: dict[str, Link]) -> list[Match]:
        """The first phrase counts unless the finder did better. A later one, often a remark, must be a kind of it."""
        first: set[str] = set()
        for start, end in phrases_of(text):
            link = links[phrase := text[start:end]]
            if not link.ids or (not link.verdict and (is_missing(phrase) or says_nothing(phrase, link))):
                continue
            if not start:
                first = set(link.ids)
            elif first.isdisjoint(self._kb.ancestors(link.ids[0])):
                continue
            rivals = [one for one in matches if one.start < end and start < one.end]
            if not any(one.start < start or one.end > end or one.link[0].score >= link[0].score for one in rivals):
                matches = [self._match(start, end, link), *(one for one in matches if one not in rivals)]
        return sorted(matches, key=attrgetter("start"))
