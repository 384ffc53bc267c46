"""Examples that are made by rule for the generator's last stage, looser than the vocabularies' own synonyms."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from spacy_genbioel.embeddings.texts import Wordings
from spacy_genbioel.generator.format import Passage
from spacy_genbioel.kb import Vocabulary
from spacy_genbioel.kb.normalize import FILLERS, loosen, stem_of
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.example import Example
from spacy_genbioel.train.wording import KINDRED, QUALIFIERS, Rewording, reshaped

from .made_mentions import misspelt
from .vocabularies import PARTS, learnt_part, whole_part
from .word_vectors import english_words

_LEAST_COSINE = 0.62
_ASIDES = [
    *QUALIFIERS,
    *"left right both some very slightly mildly somewhat possible noted present appearing appearance signs".split(),
    *"with and on at to a is are was has over area shaped looking".split(),
]
_QUALITIES = ("morphology", "size", "shape", "structure", "position", "color", "physical quality")
_ORDERS = ("{0} {1}", "{0} {1}", "{1} {0}", "{0} of the {1}", "{0} of {1}")
_ANY_CHANGE = ("abnormal {1}", "abnormality of the {1}", "{1} {0}", "{0} of the {1}", "abnormal {1} morphology")


class Paraphraser:
    """Swaps words for their neighbours among the word vectors, and moves, adds, drops and misspells words."""

    def __init__(self, model: Model, names: Iterable[str]) -> None:
        counts = Counter(word for name in names for word in name.split())
        words = dict.fromkeys([*english_words()[:12_000], *(word for word, count in counts.items() if count > 3)])
        self.words = [word for word in words if word.isalpha() and len(word) > 2]
        self._rows = {word: row for row, word in enumerate(self.words)}
        self._vectors = Wordings.of(self.words, model.word_vectors).vectors(np.arange(len(self.words)))
        self._contrasts = model.contrasts
        self.neighbours = cache(self._neighbours)

    def _neighbours(self, word: str) -> list[str]:
        if word not in self._rows:
            return []
        cosines, stem = self._vectors @ self._vectors[self._rows[word]], stem_of(word)
        near = sorted((cosines >= _LEAST_COSINE).nonzero()[0], key=cosines.__getitem__, reverse=True)
        barred = {stem, *self.rivals(word)}
        others = [self.words[row] for row in near if stem_of(self.words[row]) not in barred]
        return others[:4] + self._contrasts.alike.get(stem, "").split()[:4]

    def rivals(self, word: str) -> list[str]:
        stem = stem_of(word)
        return self._contrasts.rivals(stem) + self._contrasts.with_other_prefix(stem)

    def __call__(self, name: str, rng: Random) -> str:
        words = name.split()
        for edit in rng.choices(("swap", "move", "add", "drop", "join", "misspell"), (8, 2, 3, 1, 0.5, 1), k=2):
            if rng.random() < 0.45 or not words:
                continue
            place = rng.randrange(len(words))
            if edit == "swap":
                words[place] = rng.choice(self.neighbours(words[place]) or [words[place]])
            elif edit == "move":
                words = [word for word in words[place:] + words[:place] if word not in FILLERS] or words
            elif edit == "add":
                word = rng.choice(_ASIDES if rng.random() < 0.8 else self.words[:4000])
                words.insert(rng.choice((0, place, len(words))), word)
            elif edit == "drop" and len(words) > 2 and words[place].isalpha():
                del words[place]
            elif edit == "join" and len(words) > 2:
                words[place : place + 2] = ["".join(words[place : place + 2])]
            elif edit == "misspell":
                words = misspelt(" ".join(words), rng).split()
        return " ".join(words)


def _short_names(kb: Vocabulary, rows: Iterable[int], is_plain: re.Pattern[str]) -> list[list[str]]:
    sets = (list(filter(is_plain.fullmatch, kb.names.texts(kb.names_of(row)))) for row in rows)
    return list(filter(None, sets))


class Findings:
    """A quality of PATO in a part of Uberon, as ontologies of phenotypes compose their names. Few are real.

    The wrong names have another quality, another part, or only one of the two.
    """

    def __init__(self, data: Path, work: Path, paraphrase: Paraphraser, wrong_names: int) -> None:
        parts = {part.title: part for part in PARTS}
        pato, uberon, icd = (learnt_part(data, parts[title], work) for title in ("PATO", "Uberon", "ICD-10-CM"))
        whole, is_plain = whole_part(data, parts["PATO"], work), re.compile(r"[a-z]{3,}(?: [a-z]{3,}){0,2}")
        ids = {one for root in whole if root.canonical_name in _QUALITIES for one in whole.descendants(root.id)}
        qualities = _short_names(pato, (pato.row(one) for one in sorted(ids) if one in pato), is_plain)
        # The words of ICD-10-CM tell the parts that clinicians speak of from those of embryos and fish.
        clinical = {word for name in icd.names for word in name.split()}
        self._sites = _short_names(uberon, range(len(uberon)), is_plain)
        self._sites = [own for own in self._sites if any(clinical.issuperset(name.split()) for name in own)]
        everyday = clinical.union(english_words()[:12_000])
        self._qualities = [own for own in qualities if " " not in own[0] or everyday.issuperset(own[0].split())]
        self._qualities += [own for own in qualities if own[0] in everyday] * 3
        self._with_word: dict[str, list[str]] = {}
        for name in (name for own in self._sites for name in own):
            for word in name.split():
                self._with_word.setdefault(word, []).append(name)
        self._paraphrase, self._reword, self._wrong_names = paraphrase, Rewording(self._qualities), wrong_names

    def __call__(self, index: int, rng: Random) -> Example:
        sites = min(rng.sample(self._sites, 2), key=lambda own: len(own[0]))
        is_general = rng.random() < 0.15
        qualities, orders = (KINDRED[1], _ANY_CHANGE) if is_general else (rng.choice(self._qualities), _ORDERS)
        quality, site = rng.choice(qualities), rng.choice(sites)
        name = rng.choice(orders).format(quality, site)
        said = (rng.choice(own) if rng.random() < 0.4 else one for one, own in ((quality, qualities), (site, sites)))
        mention = rng.choice((self._reword, reshaped))(rng.choice(orders).format(*said), rng)

        head, _, rest = quality.partition(" ")
        opposites = [f"{word} {rest}".strip() for word in self._paraphrase.rivals(head)[:3] if not is_general]
        other_quality = rng.choice([*opposites, rng.choice(self._qualities)[0]])
        other_site = rng.choice(self._with_word[rng.choice(site.split())])
        other_site = rng.choice(self._sites)[0] if other_site in sites else other_site
        wrong = [rng.choice(_ORDERS).format(other_quality, site), rng.choice(orders).format(quality, other_site)]
        wrong += [rng.choice((quality, site)), rng.choice(_ANY_CHANGE).format(KINDRED[1][0], site)][: 2 - is_general]
        wrong = rng.sample(wrong, min(len(wrong), self._wrong_names))
        return Example(Passage(self._paraphrase(mention, rng)), name, tuple(wrong))


class Phrases:
    """Names that no model can have learnt: runs of prose, and words drawn by lot.

    Real names are so predictable that a small model recites them instead of reading the mention.
    """

    def __init__(self, prose: list[str], paraphrase: Paraphraser) -> None:
        self._prose, self._paraphrase, self._reword = prose, paraphrase, Rewording([])
        self._words = [*paraphrase.words, *sorted({word for phrase in prose for word in phrase.split()})]

    def _word(self, rng: Random) -> str:
        return rng.choice(self._words if rng.random() < 0.5 else rng.choice(self._prose).split())

    def __call__(self, index: int, rng: Random) -> Example:
        words = (
            rng.choice(self._prose).split()
            if rng.random() < 0.5
            else [self._word(rng) for _ in range(rng.choice((1, 2, 2, 3, 3, 4)))]
        )
        if len(words) > 1 and rng.random() < 0.15:
            words = [words[-1], *rng.choice((["of"], ["of", "the"])), *words[:-1]]
        mention = name = " ".join(words)
        for change, chance in ((reshaped, 0.3), (self._reword, 0.2), (self._paraphrase, 0.6)):
            mention = change(mention, rng) if rng.random() < chance else mention
        place, other = rng.randrange(len(words)), self._word(rng)
        rest = rng.choice((words[place + 1 :], [other, *words[place + 1 :]], [other, *words[place:]]))
        wrong = " ".join(words[:place] + rest) or other
        is_wrong = loosen(wrong) not in (loosen(name), loosen(mention))
        return Example(Passage(mention), name, (wrong,) * is_wrong)
