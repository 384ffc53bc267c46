"""The forms in which names and mentions are compared.

A compiled vocabulary and its indexes store these forms, so a change here needs a new format version.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse, groupby

import regex

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "sigma tau upsilon phi chi psi omega"
)
_GREEK = {chr(ord("α") + place): f" {name} " for place, name in enumerate(_GREEK_NAMES.split())}
_LONE_GREEK = re.compile(r"(?<![α-ω])[α-ω](?![α-ω])")
_ACCENTS = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")
_INVISIBLE = re.compile(r"[®™©\u00ad\u200b\ufeff\ud800-\udfff]")
_DASHES_AND_QUOTES = str.maketrans("‐‑‒–—−’‘′", "------'''")
_POSSESSIVE = re.compile(r"(?<=\w\w)'s\b")
_ASCII_WORD = re.compile(r"[a-z0-9]+|\+")
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+|\+")

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
NUMERALS = {numeral: str(value) for value, numeral in enumerate(_ROMAN.split(), 1)}
_NUMBERED = frozenset({"type", "class", "grade", "stage", "factor", "group", "phase", "complex"})

FILLERS = frozenset({"of", "the", "in"})
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\d ]+")
_BRITISH = re.compile(r"[ao](?=e[a-z])|(?<=\w\wo)u(?=r)")
_DERIVATION = re.compile(
    r"(?<=\w{4})(?:(?<=plas)tic|o(?:sis|tic)|iti[sc]|ic(?:al|ity)?|al(?:ity)?|ar|ous|i?a|ive|ion|ed|ing|en[tc][ey]?|u[sm]|[eiy])$"
)
_LONGEST_DERIVATION = 5
_AFTER_HEAD = re.compile(r", | of | in | \(")
PREFIXES = "pre|post|non|anti|hypo|hyper|intra|inter|extra|sub|supra|peri|multi|poly"
_PREFIX = re.compile(rf"\b({PREFIXES}) (?=[a-z]{{4}})")
_SALTED_DRUG = re.compile(
    r"([a-z]{5,}(?:ne|ide|ole?|[ai]n|i[blr]|am|ast)) (?:(?:di)?hydro(?:chloride|bromide)|hcl|(?:bi)?tartrate|fumarate|"
    r"maleate|[mb]es[yi]late|tosylate|succinate|citrate|sulfate|sodium|potassium|calcium)"
)
_PLURALS = (("ies", "y"), ("oses", "osis"), ("sses", "ss"), ("ches", "ch"), ("shes", "sh"), ("xes", "x"))


def _decompose(text: str) -> str:
    """NFKD. `unicodedata` takes quadratic time to order a run of combining marks, so a long text's are sorted here."""
    if len(text) <= 500:
        return unicodedata.normalize("NFKD", text)
    unordered = "".join(unicodedata.normalize("NFKD", character) for character in text)
    runs = groupby(unordered, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = _decompose(_INVISIBLE.sub("", text).translate(_DASHES_AND_QUOTES)).casefold()
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
    return _LONE_GREEK.sub(lambda letter: _GREEK[letter.group()], text)


def normalize(text: str) -> str:
    """Lower-case words without accents or punctuation, with Greek letters spelt out and Arabic numerals."""
    folded = _fold(text)
    if "'" in folded:
        folded = _POSSESSIVE.sub("", folded)
    words = (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)
    if not NUMERALS.keys().isdisjoint(words):
        for place, word in enumerate(words[1:], 1):
            # A single letter, as in "fragile X", is a numeral only after a word that takes one.
            if word in NUMERALS and (len(word) > 1 or words[place - 1] in _NUMBERED):
                words[place] = NUMERALS[word]
    return " ".join(words or folded.split())


def surface(text: str) -> str:
    """The text with plain spaces, dashes and quotes."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text).translate(_DASHES_AND_QUOTES)
    return " ".join(text.split())


def written_form(text: str) -> str:
    """`surface`, less the capitals that only start a word: "Cold" is "cold", but "COLD" is not."""
    return " ".join(word.lower() if word[1:].islower() else word for word in surface(text).split())


def singular(word: str) -> str:
    for plural, ending in _PLURALS if word.endswith("es") else ():
        if word.endswith(plural):
            return word.removesuffix(plural) + ending
    if word.endswith("ae") or (word.endswith("s") and not word.endswith(("ss", "us", "is"))):
        return word[:-1]
    return word


@lru_cache(maxsize=1 << 15)
def stem_of(word: str) -> str:
    if len(word) < 4:
        return word
    return singular(_BRITISH.sub("", word) if "ae" in word or "oe" in word or "our" in word else word)


def plain_words(name: str) -> str:
    """A normalised name with "pre auricular" as one word, and "quetiapine fumarate" as the drug alone."""
    if " " not in name:
        return name
    if salted := _SALTED_DRUG.fullmatch(name):
        return salted[1]
    return _PREFIX.sub(r"\1", name) if _PREFIX.search(name) else name


def stems(name: str) -> list[str]:
    """A normalised name's content words, singular and in American spelling."""
    words = name.split() if name.replace(" ", "").isalpha() else _LETTERS_OR_DIGITS.findall(name)
    return list(map(stem_of, words if FILLERS.isdisjoint(words) else filterfalse(FILLERS.__contains__, words)))


@lru_cache(maxsize=1 << 15)
def root_of(stem: str) -> str:
    """A stem less its derivational ending: "dysplastic patella" has the roots of "patellar dysplasia"."""
    ending = _DERIVATION.search(stem, len(stem) - _LONGEST_DERIVATION)
    return stem[: ending.start()] if ending else stem


@lru_cache(maxsize=1 << 15)
def _last_root(word: str) -> str:
    return "".join(map(root_of, stems(normalize(word))[-1:]))


def head_of(text: str) -> str:
    """The root of the main noun: "sore" in "Cold Sore", "Sore, Cold" and "sore of the lip"."""
    return next(filter(None, map(_last_root, reversed(_AFTER_HEAD.split(text, 1)[0].split()))), "")


def loosen(name: str) -> str:
    """A key that a normalised name shares with its plurals and reorderings."""
    return " ".join(sorted(stems(name))) or name
