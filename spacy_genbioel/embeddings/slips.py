"""The words that a typo may stand for."""

from string import ascii_lowercase

_VOWELS = "aeiouy"


def slips(word: str, replaced: str = _VOWELS) -> list[str]:
    """After the first letter: one dropped, added, or swapped with the next, or one of `replaced` for another."""
    found: list[str] = []
    for place in range(1, len(word)):
        head, rest = word[:place], word[place:]
        found += (head + rest[1:], head + rest[1:2] + rest[0] + rest[2:])
        found += [head + letter + rest for letter in ascii_lowercase]
        found += [head + letter + rest[1:] for letter in replaced if rest[0] in replaced]
    return found
