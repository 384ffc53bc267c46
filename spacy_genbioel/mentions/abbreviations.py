"""The abbreviations that a document defines, found after Schwartz and Hearst (2003)."""

import re
from collections.abc import Mapping
from itertools import groupby

from .mention import MAX_MENTION_CHARS
from .short_forms import is_short_form

# The lookahead keeps a pair of brackets from hiding the pair inside it. Spaces are read only once.
_BRACKETS = re.compile(r"(?=[(\[]\s*+([^()\[\],;]{2,80}?)(?<!\s)\s*+[)\],;])")
_CLAUSE_BREAK = re.compile(r"[.;:!?]\s|\n\s*\n")
_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"\w+(?:[-/.+]\w+)*\+?")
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
    lowered = "".join(character.lower()[0] for character in before)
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


def find_abbreviations(text: str) -> dict[str, str]:
    """Short form to long form, from "long form (SF)" and "SF (long form)". The first definition holds."""
    found: dict[str, str] = {}
    for brackets in _BRACKETS.finditer(text):
        inside = brackets[1]
        if inside in found:
            continue
        before = _CLAUSE_BREAK.split(text[max(0, brackets.start() - _LOOK_BACK) : brackets.start()])[-1]
        if is_short_form(inside, in_brackets=True) and (long_form := _long_form(inside, before)):
            found[inside] = long_form
            continue
        last_word = "".join(before.split()[-1:])
        if (
            last_word.isupper()
            and is_short_form(last_word, in_brackets=True)
            and _long_form(last_word, inside) == inside
        ):
            found.setdefault(last_word, inside)
    for short in list(found):
        found[short] = expand(found.pop(short), found)  # a long form can use an earlier short form
        plural_or_singular = short[:-1] if short[-1] == "s" and short[:-1].isupper() else short + "s"
        found.setdefault(plural_or_singular, found[short])
    return found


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
