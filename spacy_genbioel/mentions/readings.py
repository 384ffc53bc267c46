"""Plainer ways to read a mention that is not a name."""

import re

# Not the first word of "A fib", "A 23187", "A beta" or "His bundle".
_DETERMINER = re.compile(r"(?:[Aa]n?|[Tt]he|his|her|[Tt]heir|[Mm]y|[Tt]h(?:is|ese))\s+(?!beta)(?=[A-Za-z][a-z]{3})")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
# A number after a word, or the German letter where it can only stand for beta.
_RESPELT = re.compile(rf"(?<=\w[ -])(?ai:{'|'.join(_NUMBERS)})\b|(?<![a-zäöü])ß")


def without_determiner(text: str) -> str:
    return text[found.end() :] if (found := _DETERMINER.match(text)) else text


def respelt(text: str) -> str:
    """Such as "type 2 diabetes" for "type two diabetes", and "TGF-β" for "TGF-ß"."""
    return _RESPELT.sub(lambda found: "β" if found[0] == "ß" else str(_NUMBERS.index(found[0].casefold()) + 1), text)
