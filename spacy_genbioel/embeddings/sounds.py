"""A key that a word shares with its cognates: "neumonía", "pneumonie" and "pneumonia".

Word vectors store these keys, so a change here needs them made again.
"""

import re
from functools import lru_cache

_SHORTEST = 4  # a shorter word sounds like too many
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
