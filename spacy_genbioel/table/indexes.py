"""A vocabulary, with what a model needs built over it."""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from ..embeddings.foreign import vectors_for
from ..embeddings.index import MeaningIndex
from ..embeddings.word_vectors import WordVectors
from ..generator.format import Codec
from ..generator.trie import Trie
from ..kb import Vocabulary
from ..kb.loading import load_derived
from ..kb.store import Index
from .contrasts import Contrasts, differ_by_prefix
from .labels import LabelTypes

_SAMPLED_WORDS = 50_000


@dataclass(frozen=True)
class Indexes:
    """Each index is opened, or built, when it is first used."""

    kb: Vocabulary
    codec: Codec
    english_vectors: WordVectors
    contrasts: Contrasts

    @cached_property
    def word_vectors(self) -> WordVectors:
        return vectors_for(self.kb, self.english_vectors)

    @property
    def _trie_name(self) -> str:
        return f"trie-{self.codec.trie_key}"

    @property
    def _embeddings_name(self) -> str:
        return f"words-{self.word_vectors.key}"

    @cached_property
    def trie(self) -> Trie:
        open_trie = partial(Trie.open, token_count=self.codec.token_count)
        return load_derived(self.kb, self._trie_name, open_trie, lambda: Trie.build(self.codec.encode_names(self.kb)))

    @cached_property
    def embeddings(self) -> MeaningIndex:
        return load_derived(
            self.kb, self._embeddings_name, MeaningIndex.open, lambda: MeaningIndex.build(self.kb, self.word_vectors)
        )

    @cached_property
    def labels(self) -> LabelTypes:
        return LabelTypes(self.kb)

    @cached_property
    def word_rarity(self) -> np.ndarray:
        """For each word of the embedding index, from 0 if a tenth of the names have it to 1 if it is rare.

        In a classification, "other" and "unspecified" are so common that they add nothing to a name.
        """
        names = self.embeddings.names
        words, count = names.words[:: len(names.words) // _SAMPLED_WORDS + 1], len(names.offsets) - 1
        shares = np.bincount(words, minlength=len(names.roots)) * len(names.words) / max(1, len(words)) / (count + 200)
        return (np.log(0.1 / np.clip(shares, 0.002, 0.1)) / np.log(50)).astype(np.float32)

    @cached_property
    def alike_roots(self) -> np.ndarray:
        """The sorted sums of the roots' keys, for the pairs of words that stand for each other."""
        return np.unique(self.word_vectors.root_keys(self.contrasts.alike_pairs()).reshape(-1, 2).sum(1))

    @cached_property
    def omissions(self) -> tuple[np.ndarray, np.ndarray]:
        """The contrasts' table by sorted root. Of stems with the same root, the first counts."""
        stems, shares = self.contrasts.omission_table()
        roots, firsts = np.unique(self.word_vectors.root_keys(stems), return_index=True)
        return roots, shares[np.append(firsts, len(stems))]

    @cached_property
    def negations(self) -> np.ndarray:
        return self.word_vectors.root_keys(["no", "non", "not", "without", "except", "excluding"])

    @cached_property
    def rival_roots(self) -> Callable[[str], array[int]]:
        """For a stem and each rival, three numbers: their roots' keys, and a kind (0 word, 1 clearest, 2 prefix)."""
        contrasts, root_key = self.contrasts, self.word_vectors.root_key

        @lru_cache(maxsize=1 << 15)
        def of_stem(stem: str) -> array[int]:
            words, own, found = contrasts.rivals(stem), root_key(stem), array("q")
            for place, word in enumerate(words + contrasts.with_other_prefix(stem)):
                is_prefixed = place >= len(words) or differ_by_prefix(stem, word)
                found.extend((own, root_key(word), 2 if is_prefixed else place == 0))
            return found

        return of_stem

    def save(self, folder: Path, others: Mapping[str, Index] | None = None) -> None:
        """Write the vocabulary with its indexes."""
        self.kb.save(folder, {self._trie_name: self.trie, self._embeddings_name: self.embeddings, **(others or {})})
