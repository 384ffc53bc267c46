"""What a model needs built over a vocabulary: the trie of its tokens, and the index of its word vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..embeddings.index import MeaningIndex
from ..embeddings.word_vectors import FILE_NAME, WordVectors
from ..generator.checkpoint import DEFAULT_MODEL, Checkpoint
from ..generator.trie import Trie
from ..kb import Vocabulary
from ..kb.loading import load_derived


def word_vectors_of(checkpoint: Checkpoint) -> WordVectors:
    """A checkpoint that has none takes the shipped ones."""
    return WordVectors.open(checkpoint.folder if (checkpoint.folder / FILE_NAME).exists() else DEFAULT_MODEL)


@dataclass(frozen=True)
class Indexes:
    kb: Vocabulary
    checkpoint: Checkpoint
    word_vectors: WordVectors

    @classmethod
    def of(cls, kb: Vocabulary, checkpoint: Checkpoint) -> Self:
        return cls(kb, checkpoint, word_vectors_of(checkpoint))

    @property
    def _trie_name(self) -> str:
        return f"trie-{self.checkpoint.codec.trie_key}"

    @property
    def _meanings_name(self) -> str:
        return f"words-{self.word_vectors.key}"

    def trie(self) -> Trie:
        return load_derived(
            self.kb,
            self._trie_name,
            Trie.open,
            lambda: Trie.build(self.checkpoint.codec.encode_names(self.kb)),
        )

    def meanings(self) -> MeaningIndex:
        return load_derived(
            self.kb,
            self._meanings_name,
            MeaningIndex.open,
            lambda: MeaningIndex.build(self.kb, self.word_vectors),
        )

    def save_with_vocabulary(self, folder: Path) -> None:
        self.kb.save(folder, {self._trie_name: self.trie(), self._meanings_name: self.meanings()})
