"""A note's sentences and headings, however its lines are wrapped."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .cues import CLOSERS, OPENERS, Lexicon
from .words import tokens_of

_WRAPPED_LINE_CHARS = 40  # a shorter line was ended on purpose
_HEADING_CHARS = 60
_HEADING_WORDS = 6
_BREAK = re.compile(r"[.!:\n\r\f](?:(?<=[\n\r\f])\s*|(?<=[.!])[.!]*|)")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT = re.compile(r"[\"')\]*]{0,3}([^\S\r\n]*)(.?)")
_BULLET = re.compile(r"[-*+>o] |[-*](?=\w)|[•·▪◦‣☐☑☒#|\[]|\(?(?:\d{1,2}|[a-z])[.)]\s|\([-+]\)")
_LABEL = re.compile(r"\*{0,2}[^\W\d][\w /&'-]{0,30}:")
_DECORATION = " \t\r\n\f#*=_-[]<>.0123456789)"
_WORD_START = re.compile(r"(?<![\w/&])\w")
_DASHED = re.compile(r"[\w /&]{2,40}?(?= ?- )")
_UNFINISHED = OPENERS - {"absent_determiner", "absent_adjective"} | {"and", "or", "filler", "preposition", "copula"}
_NO_OPENING = frozenset(("or", "copula", "plural_copula"))


class Sentence(NamedTuple):
    start: int
    end: int
    gap: int  # the line breaks before it
    heading: str = ""  # its role, where the whole of it is a heading that we know


def is_bullet(folded: str, start: int) -> bool:
    return bool(_BULLET.match(folded, start))


def label_end(folded: str, start: int) -> int | None:
    """Where a label such as "Abdomen:" that starts here ends."""
    return label.end() if (label := _LABEL.match(folded, start)) else None


class Layout:
    def __init__(self, text: str, folded: str, lexicon: Lexicon) -> None:
        self._text, self._folded, self._lexicon = text, folded, lexicon

    def _heading(self, start: int, end: int) -> str:
        if end - start > 3 * _HEADING_CHARS:
            return ""
        return self._lexicon.headings.get(tokens_of(self._folded[start:end].strip(_DECORATION)), "")

    def _heading_before(self, start: int, colon: int) -> Sentence | None:
        """Exports lose line breaks, so a heading with a colon can be anywhere."""
        starts = [
            word.start() for word in _WORD_START.finditer(self._folded, max(start, colon - _HEADING_CHARS), colon)
        ]
        for first in starts[-_HEADING_WORDS:]:
            if (role := self._heading(first, colon)) and (first == starts[0] or self._text[first].isupper()):
                # In "Mother's history:" the last word is not the whole heading.
                is_whole = first == starts[0] or role != "heading" or self._text[first - 2 : first] == "  "
                return Sentence(first, colon + 1, 0, role) if is_whole or self._is_shouted(start, first) else None
        return None

    def _is_shouted(self, start: int, first: int) -> bool:
        return self._text[first : first + 2].isupper() and not self._text[max(start, first - 10) : first].isupper()

    def _ends_sentence(self, stop: re.Match[str]) -> bool:
        after = _NEXT.match(self._text, stop.end())
        assert after
        space, following = after.groups()
        if not following or following == "\r":
            return True
        if len(stop[0]) > 2:  # dots that lead to an answer
            return False
        last = _LAST_WORD.search(self._folded, max(0, stop.start() - 8), stop.start())
        word = last[0] if last else ""
        if not space:
            return following.isupper() and len(word) > 2 and self._text[stop.start() - 1].islower()
        if word in self._lexicon.abbreviations:
            return following.isupper() and word in ("neg", "pt", "hx", "ms", "mr")
        return not (len(word) == 1 and word.isalpha() and following.islower())  # as in H. pylori

    def _is_wrapped(self, line_start: int, end: int, start: int) -> bool:
        """Whether the line that ends at `end` goes on at `start`."""
        folded, roles = self._folded, self._lexicon.roles
        last = tokens_of(folded[max(line_start, end - 30) : end])[-4:]
        if not last or last[-1] == ":" or is_bullet(folded, start) or self._heading(line_start, end):
            return False
        first = self._text[start : start + 20].split()[:1]
        is_lower, is_long = self._text[start : start + 1].islower(), end - line_start >= _WRAPPED_LINE_CHARS
        if label_end(folded, start) and not (is_lower and is_long):
            return False
        ending = next((roles[last[place:]] for place in range(len(last)) if last[place:] in roles), frozenset())
        is_answer = bool(ending & CLOSERS) and (len(last) < 2 or not last[-2].isalpha() or not is_long)
        if last[-1] in (",", "/", "(") or (ending & _UNFINISHED and not is_answer and last[-1] != "a"):
            return True
        if is_lower and roles.get(tokens_of(first[0])[:1], frozenset()) & _NO_OPENING:
            return True
        if not is_long or not first:
            return False
        if is_lower or first[0][0] == "(" or (ending & OPENERS and not is_answer):
            return True
        # Capitals say nothing in an acronym, so there only a line that is full counts as wrapped.
        return first[0].isupper() and len(first[0]) > 1 and end - line_start + len(first[0]) >= 70

    def _line(self, start: int, end: int, gap: int) -> Iterator[Sentence]:
        """A piece that starts a line can be a heading with no colon."""
        if gap or not start:
            if role := self._heading(start, end):
                yield Sentence(start, end, gap, role)
                return
            if (dashed := _DASHED.match(self._folded, start, end)) and (role := self._heading(start, dashed.end())):
                yield Sentence(start, dashed.end() + 2, gap, role)
                start, gap = dashed.end() + 2, 0
        yield Sentence(start, end, gap)

    def sentences(self) -> Iterator[Sentence]:
        folded, start, line_start, gap = self._folded, 0, 0, 0
        for found in _BREAK.finditer(folded):
            (end, after), sign = found.span(), found[0][0]
            if sign == ":":
                if heading := self._heading_before(start, end):
                    if folded[start : heading.start].strip(_DECORATION):
                        yield Sentence(start, heading.start, gap)
                        gap = 0
                    yield heading._replace(gap=gap)
                    start, gap = after, 0
            elif sign in ".!":
                if self._ends_sentence(found):
                    yield from self._line(start, end, gap)
                    start, gap = after, 0
            else:
                breaks = len((found[0] + ".").splitlines()) - 1
                if breaks > 1 or start >= end or not self._is_wrapped(line_start, end, after):
                    if folded[start:end].strip():
                        yield from self._line(start, end, gap)
                    start, gap = after, breaks
                line_start = after
        yield from self._line(start, len(folded), gap)
