"""English word vectors for a vocabulary in another language, whose medical words are mostly cognates."""

from collections import Counter

import numpy as np

from ..core.arrays import text_hashes
from ..kb import Vocabulary
from ..kb.normalize import stems
from .sounds import sound_of
from .word_vectors import WordVectors

_NAMES_TO_TELL, _NAMES_TO_COUNT = 500, 20_000
_COMMONEST_WORDS = 60
_MOST_UNKNOWN = 0.4  # of those, in English
_RARE = 200  # a word that one name in so many has keeps its whole weight


def _word_counts(kb: Vocabulary, most: int) -> tuple[Counter[str], int]:
    """How many names of an even sample have each stem, and the sample's size."""
    names = kb.names.texts(np.arange(0, len(kb.names), len(kb.names) // most + 1))
    return Counter(word for name in names for word in dict.fromkeys(stems(name))), len(names)


class ForeignVectors(WordVectors):
    """An unknown word takes the vector of the English one that sounds like it.

    The vectors do not know which of this language's words say little, so those that many names have weigh less.
    """

    def __init__(self, english: WordVectors, kb: Vocabulary) -> None:
        super().__init__(english.arrays)
        self._counts, self._names = _word_counts(kb, _NAMES_TO_COUNT)
        self.key = f"{english.key}-foreign"

    def _rows_of(self, words: list[str]) -> np.ndarray:
        rows = super()._rows_of(words)
        unknown = (rows == 0).nonzero()[0]
        rows[unknown] = self.rows_by_sound(text_hashes(sound_of(words[place]) for place in unknown))
        return rows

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
    if not english.has_sounds:
        return english
    counts = _word_counts(kb, _NAMES_TO_TELL)[0].most_common()
    words = [word for word, _ in counts if len(word) > 3 and word.isalpha()][:_COMMONEST_WORDS]
    return ForeignVectors(english, kb) if words and english.compact(words)[2].mean() > _MOST_UNKNOWN else english
