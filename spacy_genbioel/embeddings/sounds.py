"""A key that a word shares with its cognates: "neumonía", "pneumonie" and "pneumonia".

Word vectors store these keys, so a change here needs them made again.
"""

import re
from functools import lru_cache
from itertools import count
from string import ascii_lowercase

from .slips import slips

_SHORTEST = 4  # a shorter word sounds like too many
_TELLING = 7  # from this length, a sound that is one letter off is still the word's
_LONGEST = 40
_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("^e(?=s[ptcfq])|^p(?=[ns])", ""),
        ("ph", "f"),
        ("y", "i"),
        ("qu|k|ch|z", "c"),
        ("(?<=.)h", ""),
        ("[tcs]+(?=ion)|t(?=ial)", "c"),
        ("[cp](?=t)|n(?=m)", ""),
        ("m(?=[fbpt])", "n"),
        (r"(.)\1", r"\1"),
        ("(?<=...)(?:idade?|it[iae]|itat)$", "it"),
        ("(?<=...)(?:ous|os[oa]|eu[sx]e?)$", "os"),
        ("(?<=...)(?:ated|ad[oa]|ate)$", "at"),
        ("(?<=...)(?:ical|isc[e]?)$", "ic"),
        ("(?<=...)(?:u[sm]|[aeiou]+)$", ""),
    )
]


@lru_cache(maxsize=1 << 16)
def sound_of(stem: str) -> str:
    if _SHORTEST <= len(stem) <= _LONGEST and stem.isalpha():
        for pattern, sound in _RULES:
            stem = pattern.sub(sound, stem)
    return stem


def _near(sound: str) -> list[str]:
    """One slip away, or with another ending."""
    return [sound[:-2], *(sound + letter for letter in ascii_lowercase), *slips(sound, ascii_lowercase)]


class Cognates:
    """English stems by their sounds."""

    def __init__(self, listed: list[str]) -> None:
        """A sound and its stem, one pair after another, the commonest stem first."""
        self._places, self._stems = dict(zip(listed[:-1:2], count(), strict=False)), listed[1::2]

    def get(self, stem: str) -> str:
        sound = sound_of(stem)
        is_near_enough = sound not in self._places and _TELLING <= len(sound) <= _LONGEST and sound.isalpha()
        places = [self._places[one] for one in (_near(sound) if is_near_enough else [sound]) if one in self._places]
        return self._stems[min(places)] if places else ""
