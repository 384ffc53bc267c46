"""The nouns that a word may be a form of: "cilia" of cilium, "nuclear" of nucleus, "regulates" of regulation."""

import re
from functools import lru_cache

from ..kb.normalize import singular

Endings = tuple[tuple[str, str], ...]  # (the noun's, the form's); where several fit a noun, the usual one is first

CLASSICAL_PLURALS: Endings = (
    ("oma", "omata"), ("um", "a"), ("us", "i"), ("a", "ae"), ("ion", "ia"), ("ex", "ices"), ("ix", "ices"),
)  # fmt: skip
ADJECTIVES: Endings = (
    ("plasia", "plastic"), ("osis", "otic"), ("itis", "itic"), ("sion", "sive"), ("ia", "ic"), ("oma", "omatous"),
    ("pathy", "pathic"), ("phy", "phic"), ("aly", "alic"), ("icity", "ic"), ("ency", "ent"), ("ism", "ic"),
    ("ation", "ated"), ("ality", "al"), ("ness", ""), ("ment", "ed"), ("ance", "ant"), ("ence", "ent"),
    ("leus", "lear"), ("ium", "ial"), ("ulum", "ular"), ("um", "al"), ("ule", "ular"), ("cle", "cular"),
    ("ula", "ular"), ("ome", "omal"), ("yte", "ytic"), ("ron", "ronal"), ("lus", "lar"), ("a", "al"), ("us", "al"),
)  # fmt: skip
VERBS: Endings = (("ization", "ize"), ("ation", "ate"), ("ction", "ct"), ("ssion", "ss"), ("ment", ""))
# These are safe to undo, since the result must be a name, but too loose to apply to any noun.
_OTHER_FORMS: Endings = (
    ("is", "es"), ("on", "a"), ("en", "ina"), ("nx", "nges"), ("us", "era"), ("us", "ora"), ("us", "uses"),
    ("f", "ves"),
    ("", "al"), ("", "ic"), ("", "nic"), ("", "ous"), ("", "ar"), ("", "ary"), ("", "ian"), ("e", "al"), ("e", "ic"),
    ("e", "ous"), ("y", "ic"), ("y", "ial"), ("y", "ian"), ("a", "ic"), ("a", "ar"), ("a", "ous"), ("us", "ic"),
    ("us", "ar"), ("um", "ar"), ("um", "ic"), ("um", "ary"), ("ium", "iary"), ("is", "al"), ("is", "ic"), ("on", "al"),
    ("on", "ic"), ("ion", "ial"), ("ex", "ical"), ("ix", "ical"), ("en", "inal"), ("nx", "ngeal"), ("us", "eal"),
    ("us", "ine"), ("sis", "tic"), ("ion", "ive"), ("ion", "ory"), ("ion", "ional"), ("es", "ic"), ("sy", "tic"),
    ("ity", "e"), ("ia", "ial"), ("ion", "e"), ("ion", ""), ("ation", "e"), ("ation", ""), ("ing", ""), ("ing", "e"),
    ("ication", "y"), ("ption", "be"), ("sion", "de"), ("ction", "ce"), ("ic acid", "ate"), ("ate", "ic acid"),
)  # fmt: skip
_IRREGULAR = dict(
    pair.split(":")
    for pair in "mice:mouse lice:louse feet:foot teeth:tooth geese:goose men:man women:woman children:child".split()
)
_SHORTEST_ROOT = 3
_SHORT_VERB = re.compile(r"[^aeiou]+[aeiou][bdgmnprt]")  # "club" and "clubbing"


@lru_cache(maxsize=1 << 10)
def _endings(last_letters: str) -> list[tuple[str, list[str]]]:
    """The endings that a form with these two last letters may have, the longest first, each with its nouns'."""
    table: dict[str, list[str]] = {}
    for noun, form in (*CLASSICAL_PLURALS, *ADJECTIVES, *VERBS, *_OTHER_FORMS):
        if last_letters.endswith(form[-2:]):
            table.setdefault(form, []).append(noun)
    return sorted(table.items(), key=lambda item: -len(item[0]))


def nouns_of(word: str) -> tuple[str, ...]:
    """For a normalised word. Most are not words, and a vocabulary tells which are."""
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    if not word.isalpha() or len(word) > 30:
        return ()
    single = singular(word)
    forms = {word: None, single: None}
    for ending in ("ed", "ing"):
        if word.endswith(ending):
            forms |= {word.removesuffix(ending): None, word.removesuffix(ending) + "e": None}
    nouns: dict[str, None] = {}
    for form in forms:
        for ending, own in _endings(form[-2:]):
            if form.endswith(ending) and len(root := form.removesuffix(ending)) >= _SHORTEST_ROOT:
                for noun in own:
                    nouns[root + noun] = None
    if _SHORT_VERB.fullmatch(single):
        nouns[single + single[-1] + "ing"] = None
    nouns.pop(word, None)
    nouns.pop(single, None)
    return tuple(nouns)
