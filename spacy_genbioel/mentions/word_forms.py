"""The nouns that a word may be a form of: "cilia" of cilium, "nuclear" of nucleus, "regulates" of regulation."""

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


def _by_ending() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for noun, form in (*CLASSICAL_PLURALS, *ADJECTIVES, *VERBS, *_OTHER_FORMS):
        table.setdefault(form, []).append(noun)
    return table


_NOUN_ENDINGS = _by_ending()


@lru_cache(maxsize=1 << 15)
def nouns_of(word: str) -> tuple[str, ...]:
    """For a normalised word. Most are not words, and a vocabulary tells which are."""
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    if not word.isalpha() or len(word) > 30:
        return ()
    forms = [word, singular(word)]
    for ending in ("ed", "ing"):
        if word.endswith(ending):
            forms += [word.removesuffix(ending), word.removesuffix(ending) + "e"]
    nouns = (
        form[:cut] + noun
        for form in dict.fromkeys(forms)
        for cut in range(max(_SHORTEST_ROOT, len(form) - 7), len(form) + 1)
        for noun in _NOUN_ENDINGS.get(form[cut:], ())
    )
    return tuple(noun for noun in dict.fromkeys(nouns) if noun not in forms[:2])
