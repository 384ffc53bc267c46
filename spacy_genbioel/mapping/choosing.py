"""Choosing a cell's concept, from its link as a whole and the mentions inside it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from ..corpora.page.wordings import DOUBTFUL_BELOW, answers, state_of
from ..kb.normalize import normalize, stems
from ..linking.corrections import Correction
from ..linking.link import Candidate, Link, Match
from ..linking.linker import Linker
from .denial import Denials
from .results import Result, Status

_REMARK = re.compile(r"[,;:]| ?[(\[]| \d")
_LIST_SEPARATOR = re.compile(r"\s*(?:[,;/|&+]|,? ?\band\b)\s*", re.IGNORECASE)
_MOST_WORDING_WORDS = 8
_LEAST_NARROWER = 0.2


def linked(mention: str, link: Link, has_rival: bool = False) -> Result:
    return Result(Status.DOUBTFUL if has_rival or state_of(link) == "doubtful" else Status.LINKED, mention, link)


def _is_list(text: str, matches: list[Match]) -> bool:
    """Whether the text is nothing but mentions of one kind, as "asthma; eczema" is."""
    gaps = (text[one.end : other.start] for one, other in pairwise(matches))
    is_whole = not any(map(str.isalnum, text[: matches[0].start] + text[matches[-1].end :]))
    return is_whole and all(map(_LIST_SEPARATOR.fullmatch, gaps)) and len({one.label for one in matches}) == 1


def _words(text: str) -> set[str]:
    return set(stems(normalize(text)))


def _goes_beyond(candidate: Candidate, text: str, part: str) -> bool:
    """Whether the name has more of the cell than the part: a verdict on "diabetes" is none on "diabetes (type 2)"."""
    return not _words(candidate.matched_synonym).isdisjoint(_words(text) - _words(part))


def _is_ruled_out(candidate: Candidate, text: str, parts: list[Correction]) -> bool:
    name = candidate.matched_synonym
    return any(
        (candidate.id in part.rejected or (part.is_no_mention and _words(part.wording) & _words(name)))
        and not _goes_beyond(candidate, text, part.wording)
        for part in parts
    )


class Chooser:
    def __init__(self, linker: Linker, label: str) -> None:
        self._linker, self._label = linker, label.casefold()
        self._denials = Denials()

    def _corrected_parts(self, text: str) -> list[Correction]:
        """What reviewers have said of the cell, and of any run of its words."""
        if not (corrections := self._linker.corrections):
            return []
        words = text.split()
        lengths = range(1, _MOST_WORDING_WORDS + 1)
        parts = {" ".join(words[start : start + length]) for start in range(len(words)) for length in lengths}
        return list(filter(None, map(corrections.of, parts | {text})))

    def _with(self, text: str, chosen: list[Candidate], others: Iterable[Candidate]) -> Link:
        best: dict[str, Candidate] = {}
        parts = self._corrected_parts(text)
        others = (one for one in others if not _is_ruled_out(one, text, parts))
        for one in (*chosen, *sorted(others, key=attrgetter("score"), reverse=True)):
            best.setdefault(one.id, one)
        ids = tuple(dict.fromkeys(one.id for one in chosen))
        return Link(tuple(best.values())[: max(self._linker.settings.k, len(ids))], ids)

    def _most_specific(self, matches: list[Match]) -> list[Match]:
        """ "Brain - Amygdala" is the amygdala. A concept that is named twice counts once."""
        if len(matches) < 2:
            return matches
        above = set().union(*(self._linker.kb.ancestors(one) for match in matches for one in match.link.ids))
        distinct = {match.link.ids: match for match in reversed(matches) if not above.issuperset(match.link.ids)}
        return sorted(distinct.values(), key=attrgetter("start")) or matches

    def _wanted(self, text: str, matches: list[Match]) -> list[Match]:
        own = self._linker.corrections.of(text)
        sure = [
            one
            for one in matches
            if one.link[0].score >= self._linker.threshold and not (own and own.rejected.intersection(one.link.ids))
        ]
        standing = self._denials.standing(text, sure)
        return [one for one in standing if one.label.casefold() == self._label] or standing

    def _beats_whole(self, text: str, whole: Link, matches: list[Match]) -> bool:
        """A reviewer's wording does. So does a sure term before a remark, unless the whole's name has the remark."""
        first = matches[0]
        if len(matches) > 1 and _is_list(text, matches):
            return True
        goes_beyond = _goes_beyond(whole[0], text, text[first.start : first.end])
        if first.link.verdict and not goes_beyond:
            return True
        has_remark, is_surer = not first.start and _REMARK.match(text, first.end), first.link[0].score > whole[0].score
        if first.link.ids == whole.ids:
            is_loose = whole[0].score < DOUBTFUL_BELOW or (bool(has_remark) and not goes_beyond)
            return is_loose and is_surer and len(matches) == 1
        return bool(has_remark) and is_surer and not _words(whole[0].matched_synonym) <= _words(text)

    def _inside(self, text: str, whole: Link, matches: list[Match]) -> Result:
        """Among several mentions the wording is the whole cell, so that a verdict speaks of this choice alone."""
        if len(matches) > 1 and _is_list(text, matches):
            return linked(text, self._with(text, [one for match in matches for one in answers(match.link)], ()))
        chosen, *rivals = self._most_specific(matches)
        others = [*chosen.link, *(one for rival in rivals for one in answers(rival.link)), *whole]
        link = self._with(text, answers(chosen.link), others)
        if not rivals:
            mention, link = text[chosen.start : chosen.end], replace(link, verdict=chosen.link.verdict)
            return linked(mention, link, not link.verdict and self._is_narrower(whole, link))
        return linked(text, link, any(rival.label == chosen.label for rival in rivals))

    def _is_narrower(self, whole: Link, link: Link) -> bool:
        """Whether the rest of the cell may name a kind of what was found, as in "iron def anemia"."""
        return bool(whole) and whole[0].score >= _LEAST_NARROWER and link.id in self._linker.kb.ancestors(whole[0].id)

    def __call__(self, text: str, whole: Link, found: list[Match]) -> Result:
        matches = self._wanted(text, found)
        is_linked = bool(whole.ids) and self._denials.fits(text, whole)
        is_linked = is_linked and not any(
            _is_ruled_out(one, text, self._corrected_parts(text)) for one in answers(whole)
        )
        if is_linked and not (matches and self._beats_whole(text, whole, matches)):
            return linked(text, whole)
        if matches:
            return self._inside(text, whole, matches)
        link = self._with(text, [], (one for link in (whole, *(one.link for one in found)) for one in link))
        return Result(Status.ABSENT if self._denials.of(text) else Status.UNLINKED, text, link)
