"""A vocabulary, with what a model needs built over it."""

from dataclasses import dataclass
from pathlib import Path

from ..core.lazy import lazy
from ..embeddings.index import MeaningIndex
from ..embeddings.word_vectors import WordVectors
from ..generator.format import Codec
from ..generator.trie import Trie
from ..kb import Vocabulary
from ..kb.loading import load_derived
from .labels import LabelTypes


@dataclass(frozen=True)
class Indexes:
    """Each index is opened, or built, when it is first used."""

    kb: Vocabulary
    codec: Codec
    word_vectors: WordVectors

    @property
    def _trie_name(self) -> str:
        return f"trie-{self.codec.trie_key}"

    @property
    def _embeddings_name(self) -> str:
        return f"words-{self.word_vectors.key}"

    @lazy
    def trie(self) -> Trie:
        return load_derived(self.kb, self._trie_name, Trie.open, lambda: Trie.build(self.codec.encode_names(self.kb)))

    @lazy
    def embeddings(self) -> MeaningIndex:
        return load_derived(
            self.kb, self._embeddings_name, MeaningIndex.open, lambda: MeaningIndex.build(self.kb, self.word_vectors)
        )

    @lazy
    def labels(self) -> LabelTypes:
        return LabelTypes(self.kb)

    def save(self, folder: Path) -> None:
        """Write the vocabulary with its indexes."""
        self.kb.save(folder, {self._trie_name: self.trie, self._embeddings_name: self.embeddings})
