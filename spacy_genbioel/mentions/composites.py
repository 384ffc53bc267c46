"""Splitting a coordinated mention, such as "breast and ovarian cancer", into its parts."""

import re

from .mention import MAX_MENTION_CHARS

MAX_PARTS = 6
_CONJUNCTION = re.compile(
    r"(?:,|(?<!\s))\s++(?:and\s*/\s*or|and|or|&)\s+|(?<=[a-z]{4})\s*/\s*(?=[a-z]{4})", re.IGNORECASE
)
_PREPOSITION = re.compile(r"(.*\s(?:of|in)\s(?:the\s)?)(.+)")


def splittings(text: str) -> list[tuple[str, ...]]:
    """The ways to read a mention as several, likeliest first."""
    pieces = _CONJUNCTION.split(text)
    if len(pieces) == 1 or len(text) > MAX_MENTION_CHARS:
        return []
    pieces = [part.strip(" -") for piece in pieces for part in piece.split(", ")]
    if len(pieces) > MAX_PARTS or not all(pieces):
        return []
    first, last = pieces[0].split(), pieces[-1].split()
    ways = []
    if opening := _PREPOSITION.fullmatch(pieces[0]):  # "cancer of the breast and ovary"
        ways.append((pieces[0], *(opening[1] + piece.removeprefix("the ") for piece in pieces[1:])))
    elif len(last) > 1:  # "breast and ovarian cancer": the head is all but the first word, or only the last
        for head in (" ".join(last[1:]), last[-1]):
            ways.append((*(piece if piece.endswith(head) else f"{piece} {head}" for piece in pieces[:-1]), pieces[-1]))
    elif len(first) > 1:  # "hepatitis B and C"
        ways.append((pieces[0], *(" ".join([*first[:-1], piece]) for piece in pieces[1:])))
    ways.append(tuple(pieces))  # "nausea and vomiting"
    return list(dict.fromkeys(ways))
