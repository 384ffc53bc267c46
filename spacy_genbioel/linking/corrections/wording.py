"""When two texts are one wording."""

import re

from ...kb.normalize import normalize, surface, written_form

MOST_LETTERS_WITH_CASE = 5
# Those that `normalize` drops. A hyphen between words, or alone between spaces, is no minus.
_SIGN = re.compile(r"[<>≤≥↑↓±]|(?<=\w)-(?=$|[/,;)])|(?<=[\dA-Z])-(?= )|(?<![^\s(/])-(?=[\w)])")


def wording_key(text: str) -> str:
    """The normalised text with its signs and, for one short word, its case.

    So "Heart-Attack" is "heart attack" and "Cold" is "cold", but "MS" is not "ms", nor "CD4-" "CD4".
    """
    text = surface(text)
    name = normalize(text)
    key = " ".join([name, *_signs(text)])
    is_short = sum(map(str.isalpha, name)) <= MOST_LETTERS_WITH_CASE
    if is_short and sum(any(map(str.isalpha, part)) for part in text.split()) == 1:
        word = "".join(filter(str.isalpha, text))
        cased = word if len(word) <= 2 else written_form(word)  # "Mg" is not "mg"
        if cased != cased.lower():
            return f"{key} ({cased})"
    return key


def _signs(text: str) -> list[str]:
    """Each with the number of words before it, since "ER- PR" is not "ER PR-"."""
    signs, words, start = [], 0, 0
    for sign in _SIGN.finditer(text):
        words += len(re.findall(r"[^\W_]+", text[start : sign.start()]))
        signs.append(f"{sign[0]}@{words}")
        start = sign.end()
    return signs
