"""Whether a text looks like an abbreviation."""

import re

ABBREVIATED_GENUS = re.compile(r"([A-Z])\. ?([a-z]{3,})\b")  # "C. elegans"
_SHAPE = re.compile(r"(?=.{1,12}$)[^\W_][^ =<>%]*(?: [^ =<>%]+)?")
_ORDINARY_WORD = re.compile(r"[a-z]{3}")


def is_short_form(text: str, in_brackets: bool = False) -> bool:
    """Such as "MI", "5-FU" or "mtDNA". Brackets after a phrase are evidence too, so "Cyst" will do there."""
    if not _SHAPE.fullmatch(text):
        return False
    if in_brackets:
        return any(map(str.isupper, text)) or (text.isalpha() and len(text) <= 5)
    return len(text) <= 3 or (any(map(str.isupper, text[1:])) and not _ORDINARY_WORD.search(text))


def initials_fit(short_form: str, long_form: str) -> float:
    """The share of a long form's words whose first letter the short form has."""
    letters, words = short_form.lower(), [word for word in long_form.lower().split() if len(word) > 2 or word.isdigit()]
    return sum(word[0] in letters for word in words) / max(1, len(words))
