"""A reviewer's corrections, applied to what the finder has found."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from ..finding.spans import Proposer, Spans
from ..kb.normalize import normalize
from .corrections import Corrections
from .link import Link, Match
from .matches import in_order, outermost

LinkSpans = Callable[[str, Iterable[tuple[int, int, str]]], list[Link]]

_MOST_SIGNS = 2  # on each side of a wording's words, as in "(+)" or "CD4-"


def _widened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A span with some of the signs that touch it."""

    def signs(beside: str) -> int:
        return len(list(takewhile(lambda one: not (one.isalnum() or one.isspace()), beside)))

    before, after = signs(text[max(0, start - _MOST_SIGNS) : start][::-1]), signs(text[end : end + _MOST_SIGNS])
    is_hyphenated = text[end + after : end + after + 1].isalnum()
    return (
        (start - left, end + right) for left in range(before + 1) for right in range(1 if is_hyphenated else after + 1)
    )


def _overlapped(apart: list[Match], match: Match) -> Match | None:
    """The first of some matches, which are in order and apart, that a match overlaps."""
    place = bisect_right(apart, match.start, key=lambda one: one.end)
    return apart[place] if place < len(apart) and apart[place].start < match.end else None


def _is_within(match: Match, other: Match | None) -> bool:
    return other is not None and other.start <= match.start and match.end <= other.end


class Reviewed:
    """A wording that is accepted, or is no mention, beats every span but a longer one around it."""

    def __init__(
        self, corrections: Corrections, propose: Proposer, link_spans: LinkSpans, label_of: Callable[[Link], str]
    ) -> None:
        self._corrections, self._link_spans, self._label_of = corrections, link_spans, label_of
        settled = [one.wording for one in corrections if one.verdict]
        self._phrases = propose.phrases([*settled, *map(normalize, settled)])

    def _settled_span(self, text: str, start: int, end: int) -> tuple[int, int] | None:
        for first, last in _widened(text, start, end):
            if (correction := self._corrections.of(text[first:last])) and correction.verdict:
                return first, last
        return None

    def _apply(self, text: str, settled: list[tuple[int, int]], matches: list[Match], nested: bool) -> list[Match]:
        reviewed = {match[:2] for match in matches if self._corrections.of(text[match.start : match.end])}
        if not (spans := sorted(reviewed.union(settled))):
            return matches
        links = self._link_spans(text, [(*span, "") for span in spans])
        relinked = [Match(*span, self._label_of(link), link) for span, link in zip(spans, links, strict=True)]
        ruled = in_order(one for one in relinked if one.link.verdict)
        rest = [one for one in relinked if one[:2] in reviewed and one.link.id and not one.link.verdict]
        rest = in_order([*rest, *(one for one in matches if one[:2] not in reviewed)])

        outer = list(outermost(rest))
        winners = list(outermost(one for one in ruled if not _is_within(one, _overlapped(outer, one))))

        def stays(match: Match) -> bool:
            rival = _overlapped(winners, match)
            return not rival or rival is match or (nested and _is_within(match, rival) and bool(rival.link.id))

        return in_order(one for one in (*rest, *(ruled if nested else winners)) if one.link.id and stays(one))

    def __call__(self, spans: Spans, found: list[list[Match]], nested: bool) -> list[list[Match]]:
        places = defaultdict(list)
        for document, start, end in spans.where(self._phrases).offsets():
            if span := self._settled_span(spans.texts[document], start, end):
                places[document].append(span)
        return [
            self._apply(text, places[document], found[document], nested) for document, text in enumerate(spans.texts)
        ]
