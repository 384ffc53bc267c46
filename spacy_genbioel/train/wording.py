"""Varied wordings of a normalised name, as writers of papers and notes produce them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from random import Random

from ..kb.normalize import singular, stems
from ..mentions.word_forms import ADJECTIVES, CLASSICAL_PLURALS, VERBS

QUALIFIERS = [
    "severe",
    "mild",
    "marked",
    "moderate",
    "slight",
    "bilateral",
    "unilateral",
    "multiple",
    "progressive",
    "transient",
    "recurrent",
    "isolated",
    "typical",
    "classic",
    "generalized",
    "significant",
    "sporadic",
    "associated",
    "early",
    "persistent",
    "apparent",
    "profound",
]
_GENERIC_HEADS = {"disease", "diseases", "disorder", "disorders", "syndrome"}
KINDRED = (
    ("disease", "disorder", "condition", "dysfunction", "problem"),
    ("abnormality", "anomaly", "malformation", "defect", "deformity"),
    ("neoplasm", "tumor", "cancer", "malignancy"),
    ("decreased", "reduced", "low", "diminished"),
    ("increased", "elevated", "high", "raised"),
)
_BRITISH = (("emi", "aemi"), ("hem", "haem"), ("edem", "oedem"), ("esoph", "oesoph"), ("tumor", "tumour"))
_LINK = re.compile(r" (?:of|in) (?:the )?")


def _plural(word: str) -> str:
    if word.endswith("is"):
        return word[:-2] + "es"
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def _with_ending(word: str, endings: Iterable[tuple[str, str]]) -> str | None:
    return next((word.removesuffix(old) + new for old, new in endings if word.endswith(old)), None)


def _adjective(word: str) -> str | None:
    return _with_ending(word, ADJECTIVES)


def _verb(word: str, rng: Random) -> str | None:
    verb = _with_ending(word, VERBS)
    return verb and rng.choice((verb, _plural(verb), verb.removesuffix("e") + rng.choice(("ed", "ing"))))


class Rewording:
    """Applies English morphology, and the word swaps that a vocabulary's own synonyms show."""

    def __init__(self, synonym_sets: Iterable[list[str]]) -> None:
        counts: Counter[tuple[str, str]] = Counter()
        for names in synonym_sets:
            bags = {frozenset(map(singular, name.split())) - {"of", "the"} for name in names[:12]}
            differences = ((left - right, right - left) for left, right in combinations(bags, 2) if left & right)
            swaps = {(*left, *right) for left, right in differences if len(left) == len(right) == 1}
            counts.update({(min(swap), max(swap)) for swap in swaps if all(map(str.isalpha, swap))})
        self._swaps: dict[str, list[str]] = defaultdict(list)
        for (left, right), count in sorted(counts.items()):
            if count >= 3 and min(len(left), len(right)) > 2 and stems(left) != stems(right):
                self._swaps[left] += [right] * count.bit_length()
                self._swaps[right] += [left] * count.bit_length()
        for group in KINDRED:
            for word in group:
                self._swaps[word] += [other for other in group if other != word] * 4

    def __call__(self, name: str, rng: Random) -> str:
        edits = (self._swap, _number, _reorder, _derive, _qualify, _change_head, _misspell)
        words, wanted = name.split(), rng.choice((1, 1, 1, 2, 2))
        for edit in dict.fromkeys(rng.choices(edits, (7, 4, 3, 5, 1.2, 0.7, 0.5), k=8)):
            edited = edit(words, rng)
            wanted -= edited != words
            words = edited
            if not wanted:
                break
        return " ".join(words)

    def _swap(self, words: list[str], rng: Random) -> list[str]:
        places = [place for place, word in enumerate(words) if singular(word) in self._swaps]
        if not places:
            return words
        place = rng.choice(places)
        word = rng.choice(self._swaps[singular(words[place])])
        return words if word in words else [*words[:place], word, *words[place + 1 :]]


def reshaped(name: str, rng: Random) -> str:
    """The same words in another number, order or part of speech, which leaves the meaning as it is."""
    return " ".join(rng.choice((_number, _reorder, _reorder, _derive, _add_article))(name.split(), rng))


def _add_article(words: list[str], rng: Random) -> list[str]:
    return _LINK.sub(lambda link: f" {link[0].split()[0]} the ", " ".join(words), 1).split()


def _number(words: list[str], rng: Random) -> list[str]:
    head = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1
    word = words[head]
    if len(word) < 3 or not word.isalpha():
        return words
    if singular(word) != word:
        return [*words[:head], singular(word), *words[head + 1 :]]
    is_classical = len(word) > 4 and not word.endswith(("tion", "sion", "ia")) and rng.random() < 0.7
    plural = is_classical and _with_ending(word, CLASSICAL_PLURALS) or _plural(word)
    return [*words[:head], plural, *words[head + 1 :]]


def _reorder(words: list[str], rng: Random) -> list[str]:
    """ "atrophy of the skin", "skin atrophy" and "atrophic skin" turn into one another."""
    if len(sides := _LINK.split(" ".join(words))) == 2:
        head, rest = sides[0].split(), sides[1].split()
    elif 2 <= len(words) <= 3 and words[-1].isalpha() and words[-1] not in _GENERIC_HEADS:
        head, rest = [words[-1]], words[:-1]
        if rng.random() < 0.7:
            return head + rng.choice((["of", "the"], ["of", "the"], ["of"], ["in", "the"])) + rest
    else:
        return words
    if (adjective := _adjective(singular(head[-1]))) and rng.random() < 0.5:
        return [*head[:-1], adjective, *rest]
    return rest + head


def _derive(words: list[str], rng: Random) -> list[str]:
    if len(words) > 3 or len(words[-1]) <= 5:
        return words
    derived = rng.random() < 0.4 and _verb(singular(words[-1]), rng) or _adjective(singular(words[-1]))
    return [*words[:-1], derived] if derived else words


def _qualify(words: list[str], rng: Random) -> list[str]:
    return [rng.choice(QUALIFIERS), *words]


def _change_head(words: list[str], rng: Random) -> list[str]:
    if words[-1] in _GENERIC_HEADS:
        return words[:-1] or words
    return [*words, rng.choice(("disease", "disorder", "syndrome", "symptoms", "lesions", "changes"))]


def _misspell(words: list[str], rng: Random) -> list[str]:
    text = " ".join(words)
    for american, british in _BRITISH:
        if american in text and british not in text:
            return text.replace(american, british).split()
    if len(text) < 8:
        return words
    place = rng.randrange(2, len(text))
    edit = rng.choice(("", text[place] * 2, rng.choice("aeiouy"), f" {text[place]}"))
    return (text[:place] + edit + text[place + 1 :]).split()
