"""From spans of a text to mentions."""

import re
from collections.abc import Iterable, Mapping

from .abbreviations import Abbreviations, expand, find_abbreviations
from .mention import MAX_MENTION_CHARS, Mention
from .short_forms import is_short_form

Span = tuple[int, int, str]

_OPENING = re.compile(r"\s?[(\[]\s?")
_MOST_MENTIONS_SEARCHED = 200


def _bracketed_pairs(text: str, spans: list[Span]) -> dict[str, str]:
    """Short form to long form, where one span stands in brackets after another: "serotonin (5-HT)"."""
    pairs: dict[str, str] = {}
    ordered = sorted(span for span in spans if span[1] - span[0] <= MAX_MENTION_CHARS)
    for (start, end, label), (next_start, next_end, next_label) in zip(ordered, ordered[1:], strict=False):
        if (
            label == next_label
            and _OPENING.fullmatch(text, end, next_start)
            and text[next_end : next_end + 1] in ")];,"
        ):
            short, long = sorted((text[start:end], text[next_start:next_end]), key=lambda one: not is_short_form(one))
            if is_short_form(short) and not is_short_form(long):
                pairs.setdefault(short, long)
    return pairs


def _sole_fitting(short: str, others: Iterable[str]) -> str:
    """The one other mention that starts with the short form's first letter and has the rest in order."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    fitting = set()
    for other in others if len(letters) > 1 else ():
        lowered = other.lower()
        rest = iter(lowered[1:])
        if lowered[:1] == letters[0] and len(other) > len(short) + 2 and all(letter in rest for letter in letters[1:]):
            fitting.add(lowered)
    return fitting.pop() if len(fitting) == 1 else ""


def mentions_in(
    text: str,
    spans: Iterable[Span],
    context_chars: int,
    long_forms: Mapping[str, str] | None = None,
    defined: Abbreviations | None = None,
) -> list[Mention]:
    """Mentions for (start, end, label) spans, with the text's abbreviations spelt out.

    `long_forms` win over the text's own definitions, which a caller that has them gives as `defined`. Of a span that is
    too long to link, only enough is kept to show that it is.
    """
    spans = list(spans)
    if not spans:
        return []
    (found, later), pairs = defined or find_abbreviations(text), _bracketed_pairs(text, spans)
    # Letters can match across too many words; the span before the bracket is then the better bound.
    found = found | {short: long for short, long in pairs.items() if len(found.get(short, "").split()) > len(short)}
    found |= long_forms or {}

    labelled = [(text[start : min(end, start + MAX_MENTION_CHARS + 1)], label) for start, end, label in spans]
    distinct = dict.fromkeys(labelled)
    searched = distinct if len(distinct) <= _MOST_MENTIONS_SEARCHED else ()
    readings: dict[tuple[str, str], tuple[str, str, str]] = {}
    mentions: dict[int, Mention] = {}
    later = later[::-1]
    for place in sorted(range(len(spans)), key=lambda place: spans[place][0]):
        (start, end, _), (written, label) = spans[place], labelled[place]
        while later and later[-1][0] <= start:  # a short form follows the last definition before it
            found |= later.pop()[1]
            readings = {}
        if (written, label) not in readings:
            expanded, guess = expand(written, found), pairs.get(written, "")
            if not guess and expanded == written and is_short_form(written):
                guess = _sole_fitting(written, (other for other, kind in searched if kind == label))
            readings[written, label] = (expanded, written if expanded != written else "", guess)
        expanded, short_form, guess = readings[written, label]
        left, right = text[max(0, start - context_chars) : start], text[end : end + context_chars]
        mentions[place] = Mention(expanded, label, left, right, short_form, guess, text)
    return [mentions[place] for place in range(len(spans))]
