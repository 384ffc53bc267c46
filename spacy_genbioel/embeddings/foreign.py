"""English word vectors for a vocabulary in another language, whose medical words are mostly cognates."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..core.arrays import text_hash
from ..kb import Vocabulary
from ..kb.normalize import FILLERS, stem_of, stems
from .sounds import Cognates, sound_of
from .word_vectors import WordVectors

_NAMES_TO_TELL, _NAMES_TO_COUNT = 500, 20_000
_COMMONEST_WORDS = 60
_MOST_UNKNOWN = 0.4  # of those, in English
_SHORTEST = 4
_RARE = 200  # a word that one name in so many has keeps its whole weight


def _uninflected(stem: str) -> str:
    """Without the vowel of its gender or number, unless little would be left."""
    return stem[:-1] if len(stem) > _SHORTEST and stem[-1] in "aeo" else stem


def _word_counts(kb: Vocabulary, most: int, stems: Callable[[str], list[str]]) -> tuple[Counter[str], int]:
    """How many names of an even sample have each stem, and the sample's size."""
    names = kb.names.texts(np.arange(0, len(kb.names), len(kb.names) // most + 1))
    return Counter(word for name in names for word in dict.fromkeys(stems(name))), len(names)


class ForeignVectors(WordVectors):
    """It reads a name as English stems: a word's translation or, if the word is unknown, one that sounds like it.

    The vectors do not know which of this language's words say little, so those that many names have weigh less.
    """

    def __init__(self, english: WordVectors, kb: Vocabulary) -> None:
        super().__init__(english.arrays)
        listed = english.listed("translations")
        self._translations = dict(zip(map(_uninflected, listed[::2]), listed[1::2], strict=False))
        self._cognates = Cognates(english.listed("cognates"))
        self._in_english = lru_cache(maxsize=1 << 16)(self._translated)
        self._counts, self._names = _word_counts(kb, _NAMES_TO_COUNT, self.stems)
        self.key = f"{english.key}-foreign-{text_hash(str(listed)):x}"

    def _translated(self, stem: str) -> str:
        if translation := self._translations.get(_uninflected(stem)):
            return stem_of(translation)
        return stem if self._rows_of([stem])[0] else self._cognates.get(stem) or stem

    def stems(self, name: str) -> list[str]:
        own = super().stems(name)
        english = list(map(self._in_english, own))
        if own and len(own[-1]) == 1:  # the letter of "hepatitis E" or "cromosoma Y" is no conjunction
            english[-1] = own[-1]
        return [stem for stem in english if stem not in FILLERS]

    def compact(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table, scales, guessed = super().compact(words)
        counts = np.array([self._counts[word] for word in words])
        weights = np.minimum(1, np.log((self._names + _RARE) / np.maximum(counts, 1)) / np.log(_RARE)) ** 1.5
        return table, scales * weights.astype(np.float32), guessed

    def root_of(self, stem: str) -> str:
        """The sound leaves out the vowels of gender and number."""
        return super().root_of(sound_of(stem))


def vectors_for(kb: Vocabulary, english: WordVectors) -> WordVectors:
    """A vocabulary is foreign if the vectors lack many of its commonest words."""
    if "cognates" not in english.arrays:
        return english
    counts = _word_counts(kb, _NAMES_TO_TELL, stems)[0].most_common()
    words = [word for word, _ in counts if len(word) > 3 and word.isalpha()][:_COMMONEST_WORDS]
    return ForeignVectors(english, kb) if words and english.compact(words)[2].mean() > _MOST_UNKNOWN else english
