"""Putting the finder's matches together."""

from collections.abc import Iterable, Iterator

from .link import Candidate, Link, Match


def scored(link: Link, score: float) -> Link:
    """With the span's score for its answers. The others give way, so that the scores stay probabilities."""
    ids, top = link.ids or (link[0].id,), link[0].score
    scale = score / top if score < top else (1 - score) / max(1 - top, 1e-9)
    rows = [Candidate(*one[:3], score if one.id in ids else min(one.score * scale, score)) for one in link.candidates]
    return Link(tuple(rows), ids)


def _joined(one: Match, other: Match) -> Match:
    """Two members of a list that share words, as one composite mention."""
    answers = {own.id: own for match in (one, other) for own in match.link if own.id in match.link.ids}
    rest = (own for own in one.link if own.id not in answers)
    return Match(one.start, max(one.end, other.end), one.label, Link((*answers.values(), *rest), tuple(answers)))


def composed(matches: list[Match]) -> tuple[list[Match], list[Match]]:
    """Matches that do not overlap, and those that lie inside them because they were joined."""
    whole: list[Match] = []
    parts: list[Match] = []
    for match in matches:
        if whole and match.start < whole[-1].end:
            parts += (whole[-1], match)
            whole[-1] = _joined(whole[-1], match)
        else:
            whole.append(match)
    return whole, parts


def in_order(matches: Iterable[Match]) -> list[Match]:
    """By their start, and the longest first. Of several with the same offsets, the last stays."""
    return sorted({match[:2]: match for match in matches}.values(), key=lambda one: (one.start, -one.end))


def outermost(matches: Iterable[Match]) -> Iterator[Match]:
    """Those of some matches in order that lie inside no other."""
    end = 0
    for match in matches:
        if match.start >= end:
            end = match.end
            yield match
