"""Mine the words and prefixes that tell concepts apart: python -m training.contrasts DATA MODEL

Two names that differ in one word are either one concept's, and the words are then alike, or two concepts'.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import chain, combinations, product
from os.path import commonprefix
from pathlib import Path

import numpy as np
import typer

from spacy_genbioel import Vocabulary
from spacy_genbioel.kb.normalize import plain_words, root_of, stems
from spacy_genbioel.linking.model import Model
from spacy_genbioel.table.contrasts import SHORTEST_TAIL, Contrasts
from spacy_genbioel.train.wording import KINDRED, QUALIFIERS

from .vocabularies import PARTS, TITLES, learnt_part

MOST_FILLERS = 30  # a slot that takes more words is a list of things, not a contrast
FEWEST_USES, FEWEST_TAILS = 3, 8
MOST_ALIKE = 0.15  # of a pair's uses that may be within one concept
LEAST_SHARE = 0.04  # of each word's contrasts that must be with the other
MOST_RIVALS = 12
FEWEST_OMISSIONS = 8
# Common in notes, but too rare in these vocabularies' names to be mined.
GIVEN_GROUPS = [
    ("narrow thin", "wide broad thick"),
    ("absent", "present"),
    ("gain", "loss"),
    ("early premature precocious advanced accelerated", "late delayed delay retarded"),
]
GIVEN_WORDS = [pair for groups in GIVEN_GROUPS for pair in product(*map(str.split, groups))]
GIVEN_ALIKE = ["blood serum plasma circulating", "level concentration", "large big enlarged", "small little tiny"]
# What the names of laboratory findings say, and notes leave out.
GIVEN_UNSAID = ["level", "concentration", "count", "circulating", "serum", "plasma"]
GIVEN_QUALIFIERS = [
    *(word for word in QUALIFIERS if word != "early"),
    *"mildly slightly moderately severely markedly very left right bilaterally".split(),
]
GIVEN_PREFIXES = [("brady", "tachy"), ("oligo", "poly")]
NEGATING = ("a", "an", "ab", "in", "im", "ir", "un", "dis", "dys")

Pair = tuple[str, str]


def swaps(kb: Vocabulary) -> Iterator[tuple[Pair, bool]]:
    """Each pair of stems that fills the same slot of two names, and whether those name the same concept."""
    slots: dict[tuple[str, ...], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    names = [sorted(stems(plain_words(name))) for name in kb.names]
    for name, concept in zip(kb.synonym_names.tolist(), kb.synonym_concepts.tolist(), strict=True):
        words = names[name]
        for place, word in enumerate(words if len(words) <= 6 else ()):
            if word.isalpha() and len(word) > 2:
                slots[(*words[:place], *words[place + 1 :])][word].add(concept)
    for slot, fillers in slots.items():
        if slot and len({min(own) for own in fillers.values()}) <= MOST_FILLERS:
            for left, right in combinations(sorted(fillers), 2):
                if root_of(left) != root_of(right):
                    yield (left, right), not fillers[left].isdisjoint(fillers[right])


def _rivals(pairs: Iterable[Pair]) -> dict[str, str]:
    rivals = defaultdict(list)
    for left, right in pairs:
        rivals[left].append(right)
        rivals[right].append(left)
    return {word: " ".join(own[:MOST_RIVALS]) for word, own in sorted(rivals.items())}


def _sharp(apart: Counter[Pair], alike: Counter[Pair]) -> list[Pair]:
    """The pairs whose words are mostly set against each other, and not each against a hundred others."""
    totals = Counter[str]()
    for pair, count in apart.items():
        totals.update(dict.fromkeys(pair, count))
    return [
        pair
        for pair, count in apart.most_common()
        if count >= max(FEWEST_USES, alike[pair] / MOST_ALIKE, LEAST_SHARE * max(map(totals.__getitem__, pair)))
    ]


def _with_synonyms(pairs: list[Pair], apart: Counter[Pair], alike: Counter[Pair]) -> list[Pair]:
    """If "increased" is set against "decreased", so is "raised" against "reduced"."""
    synonyms = defaultdict(list, {word: list(group) for group in KINDRED for word in group})
    most: dict[str, int] = {}
    for (left, right), count in alike.most_common():
        usual = max(most.setdefault(word, count) for word in (left, right))
        if count >= max(2, 0.2 * usual) and not apart[left, right]:
            synonyms[left].append(right)
            synonyms[right].append(left)
    widened = (product(*([word, *synonyms[word][:5]] for word in pair)) for pair in pairs if apart[pair] >= 20)
    found = dict.fromkeys([*pairs, *((min(pair), max(pair)) for pair in chain(*widened))])
    return [pair for pair in found if pair[0] != pair[1] and alike[pair] <= MOST_ALIKE * apart[pair]]


def _alike(apart: Counter[Pair], alike: Counter[Pair]) -> dict[str, str]:
    given = [pair for group in (*KINDRED, *map(str.split, GIVEN_ALIKE)) for pair in combinations(group, 2)]
    mined = [pair for pair, count in alike.items() if count >= max(FEWEST_USES, 2 * apart[pair])]
    found = defaultdict(list)
    for left, right in sorted({*given, *mined}):
        found[left].append(right)
    return {word: " ".join(own) for word, own in found.items()}


def _prefixes(pair: Pair) -> Pair | None:
    tail = len(commonprefix([word[::-1] for word in pair]))
    if tail < SHORTEST_TAIL:
        return None
    left, right = sorted(word[:-tail] or "-" for word in pair)
    return (left, right) if max(len(left), len(right)) <= 6 else None


def _paired_prefixes(words: set[str]) -> Iterator[Pair]:
    """Prefixes that mostly take the same tails, such as "brady" and "tachy"."""
    heads, sizes = defaultdict(list), Counter[str]()
    for word in sorted(words):
        for cut in range(4, min(7, len(word) - SHORTEST_TAIL + 1)):
            if word[:cut].endswith(("o", "y", "er")):  # as combining forms end
                heads[word[cut:]].append(word[:cut])
                sizes[word[:cut]] += 1
    counts = Counter(pair for own in heads.values() if len(own) <= MOST_FILLERS for pair in combinations(own, 2))
    for (left, right), count in counts.most_common():
        if (
            count >= 4
            and count >= 0.15 * max(sizes[left], sizes[right])
            and SequenceMatcher(None, left, right).ratio() < 0.85
        ):
            yield left, right


def _negated(words: set[str]) -> list[Pair]:
    """Such as "symmetry" and "asymmetry". Names mostly have one of the two, so no slot sets them apart."""
    return [
        (word, prefix + word)
        for word in sorted(words)
        for prefix in NEGATING
        if len(word) > 5 and prefix + word in words
    ]


def dropped_words(kb: Vocabulary) -> Iterator[tuple[str, int]]:
    """Each stem that a name has beyond another, which is the same concept's (0), a broader one's (1) or neither."""
    owners: dict[tuple[str, ...], set[int]] = defaultdict(set)
    names = [tuple(sorted(stems(plain_words(name)))) for name in kb.names]
    for name, concept in zip(kb.synonym_names.tolist(), kb.synonym_concepts.tolist(), strict=True):
        owners[names[name]].add(concept)
    found = set()
    for words, concepts in owners.items():
        for place, word in enumerate(words):
            if others := owners.get(words[:place] + words[place + 1 :]):
                is_broader = not others.isdisjoint(kb.hierarchy.ancestors(min(concepts)).tolist())
                found.add((word, min(concepts), 0 if others & concepts else 1 if is_broader else 2))
    return ((word, kind) for word, _, kind in sorted(found))


def omissions(vocabularies: list[Vocabulary]) -> dict[str, str]:
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for kb in vocabularies:
        for word, kind in dropped_words(kb) if len(kb.parents.values) > len(kb) / 2 else ():
            counts[word][kind] += 1
    rare = sum(own for own in counts.values() if own.sum() < FEWEST_OMISSIONS)
    usual, qualifiers = rare / rare.sum(), dict.fromkeys(stems(" ".join(GIVEN_QUALIFIERS)))
    common = sorted(
        (word for word in counts if counts[word].sum() >= FEWEST_OMISSIONS), key=lambda word: -counts[word].sum()
    )
    table = {}
    for word in GIVEN_UNSAID:
        counts[word] = np.array([30.0, 0, 0])
    for word in ["-", *qualifiers, *GIVEN_UNSAID, *common]:
        same, broader, _ = (counts[word] + 3 * usual) / (counts[word].sum() + 3)
        table[word] = f"{same:.2f} {broader:.2f} {int(word in qualifiers)}"
    return table


def mine(vocabularies: list[Vocabulary]) -> Contrasts:
    apart, alike, words = Counter[Pair](), Counter[Pair](), set[str]()
    for kb in vocabularies:
        words.update(word for name in kb.names for word in stems(name) if word.isalpha())
        for pair, is_alike in swaps(kb):
            (alike if is_alike else apart)[pair] += 1
    prefixes_apart, prefixes_alike = (Counter(filter(None, map(_prefixes, own))) for own in (apart, alike))
    prefixes = [
        pair
        for pair, count in prefixes_apart.most_common()
        if count >= FEWEST_TAILS and prefixes_alike[pair] <= MOST_ALIKE * count
    ]
    for pair in _paired_prefixes(words):
        shortest = _prefixes((pair[0] + "." * SHORTEST_TAIL, pair[1] + "." * SHORTEST_TAIL))
        if pair not in prefixes and shortest and prefixes_alike[shortest] <= 2:
            prefixes.append(pair)
    negated = [(min(pair), max(pair)) for pair in _negated(words)]
    for pair in negated:  # a few vocabularies file one as a related synonym of the other
        del alike[pair]
    pairs = _with_synonyms(_sharp(apart, alike), apart, alike) + negated
    rivals = (_rivals(dict.fromkeys(own)) for own in (GIVEN_WORDS + pairs, GIVEN_PREFIXES + prefixes))
    return Contrasts(*rivals, omissions(vocabularies), _alike(apart, alike))


def main(data: Path, model: Path, work: Path = Path("runs")) -> None:
    contrasts = mine([learnt_part(data, part, work) for part in PARTS])
    Model.open(model).taught({"vocabularies": TITLES}, afresh=True, contrasts=contrasts).save(model)


if __name__ == "__main__":
    typer.run(main)
