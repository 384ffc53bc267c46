"""The abbreviations that a document defines, found after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from .mention import MAX_MENTION_CHARS
from .short_forms import initials_fit, is_short_form

# The lookahead keeps a pair of brackets from hiding the pair inside it. Spaces are read only once.
_BRACKETS = re.compile(r"[(\[](?=\s*+([^()\[\],;]{2,80}?)(?<!\s)\s*+[)\],;])")
_EARLIER_CLAUSES = re.compile(r".*(?:[.;:!?]\s|\n\s*\n)", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"\w+(?:[-/.+]\w+)*\+?")
_ION = re.compile(r"[A-Z][a-z]?\d?[+−-]{1,3}")
_LOOK_BACK = 200
_MINOR_WORDS = {"of", "and", "the", "in", "with", "or", "a", "to", "for", "s", "by", "on"}


def _start_by_initials(letters: str, before: str) -> int | None:
    """Where the last words begin, if their initials are the letters in any order: "myotonic dystrophy (DM)"."""
    words = [word for word in _WORD.finditer(before) if word[0] not in _MINOR_WORDS][-len(letters) :]
    return words[0].start() if sorted(word[0][0] for word in words) == sorted(letters) else None


def _start_by_letters(letters: str, before: str) -> int | None:
    """Where the shortest ending begins that has the letters in order, the first at the start of a word."""
    place = len(before)
    for letter in reversed(letters[1:]):
        place = before.rfind(letter, 0, place)
        if place < 0:
            return None
    starts = (word.start() for word in _WORD.finditer(before) if word[0] not in _MINOR_WORDS)
    return max((start for start in starts if start < place and before[start] == letters[0]), default=None)


def _long_form(short: str, before: str) -> str | None:
    letters = "".join(filter(str.isalnum, short.lower()))
    words = before.split()[-min(len(letters) + 5, 2 * len(letters)) :]
    before = " ".join(words)
    lowered = before.lower() if before.isascii() else "".join(character.lower()[0] for character in before)
    if short.endswith("s") and short[:-1].isupper():  # the plural's "s" would match any word's
        letters = letters[:-1]
    for attempt in (letters, "".join(filter(str.isalpha, letters))):
        if len(attempt) < 2:
            continue
        start = _start_by_initials(attempt, lowered)
        start = _start_by_letters(attempt, lowered) if start is None else start
        if start is not None:
            # "5-fluorouracil" and "non-Hodgkin" start before their hyphen.
            long_form = before[before.rfind(" ", 0, start) + 1 :].strip("\"'“”,([")
            is_balanced = long_form.count("(") == long_form.count(")")
            if is_balanced and len(long_form) > len(short) + 1 and short not in _WORD.findall(long_form):
                return long_form
    return None


def _definitions(text: str) -> Iterator[tuple[int, str, str]]:
    """(offset, short form, long form), from "long form (SF)" and "SF (long form)"."""
    for brackets in _BRACKETS.finditer(text):
        inside, start = brackets[1], brackets.start()
        if _ION.fullmatch(inside):  # "assay buffer (Ca2+, 2 mM)" lists what is in it
            continue
        before = text[max(0, start - _LOOK_BACK) : start]
        last_word, is_short = "".join(before.rsplit(None, 1)[-1:]), is_short_form(inside, in_brackets=True)
        if not (is_short or last_word.isupper()):
            continue
        before = before[earlier.end() :] if (earlier := _EARLIER_CLAUSES.match(before)) else before
        if is_short and (long_form := _long_form(inside, before)):
            yield start, inside, long_form
            continue
        follows_short = last_word.isupper() and before.strip() and is_short_form(last_word, in_brackets=True)
        if follows_short and _long_form(last_word, inside) == inside:
            yield start - len(last_word) - 1, last_word, inside


def _other_number(short: str) -> str:
    return short[:-1] if short[-1] == "s" and short[:-1].isupper() else short + "s"


class Abbreviations(NamedTuple):
    first: dict[str, str]  # short form to long form
    later: list[tuple[int, dict[str, str]]]  # from these offsets on, some short forms mean something else


def find_abbreviations(text: str) -> Abbreviations:
    first: dict[str, str] = {}
    current: dict[str, str] = {}
    later = []
    for offset, short, long_form in _definitions(text):
        if short not in first:
            first[short] = current[short] = long_form
        # It takes a clear definition, in other words, to overturn one.
        elif initials_fit(short, long_form) == 1 and _are_unlike(long_form, current[short]):
            current[short] = long_form
            later.append((offset, dict.fromkeys((short, _other_number(short)), long_form)))
    for short in list(first):
        first[short] = expand(first.pop(short), first)  # a long form can use an earlier short form
        first.setdefault(_other_number(short), first[short])
    return Abbreviations(first, later)


def _are_unlike(one: str, other: str) -> bool:
    left, right = ({word[:5] for word in _WORD.findall(text.lower())} for text in (one, other))
    return not (left <= right or right <= left)


def expand(mention: str, long_forms: Mapping[str, str]) -> str:
    """Spell out the short forms in a mention. One that repeats the words beside it is dropped.

    A mention stays as it is if it would be too long to link: long forms that use one another can double at each step.
    """
    if mention in long_forms:
        return long_forms[mention]
    if not long_forms or len(mention) > MAX_MENTION_CHARS or (mention.islower() and " " not in mention):
        return mention
    lowered = mention.lower()

    def spell_out(piece: re.Match[str]) -> str:
        if piece[0] not in long_forms:
            return piece[0] if piece[0].isalnum() else _WORD.sub(spell_out, piece[0])
        long_form = long_forms[piece[0]]
        return "" if long_form.lower() in lowered else long_form

    expanded = _PIECE.sub(spell_out, mention)
    if expanded == mention or len(expanded) > MAX_MENTION_CHARS:
        return mention
    return " ".join(word for word, _ in groupby(expanded.replace("()", " ").split()))
