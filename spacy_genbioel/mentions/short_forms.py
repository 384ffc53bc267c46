"""Whether a text looks like an abbreviation."""

import re

_SHAPE = re.compile(r"(?=.{1,12}$)[^\W_][^ =<>%]*(?: [^ =<>%]+)?")
_ORDINARY_WORD = re.compile(r"[a-z]{3}")


def is_short_form(text: str, in_brackets: bool = False) -> bool:
    """Such as "MI", "5-FU" or "mtDNA". Brackets after a phrase are evidence too, so "Cyst" will do there."""
    if not _SHAPE.fullmatch(text):
        return False
    if in_brackets:
        return any(map(str.isupper, text)) or (text.isalpha() and len(text) <= 5)
    return len(text) <= 3 or (any(map(str.isupper, text[1:])) and not _ORDINARY_WORD.search(text))
