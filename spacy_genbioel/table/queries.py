"""A batch of distinct mentions, and the forms in which they are compared with names."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Strings
from ..embeddings.texts import Wordings, guessed_shares
from ..kb.normalize import normalize
from ..mentions.short_forms import is_short_form
from .indexes import Indexes
from .surroundings import Surroundings

NO_ROW = -1
_NEAR_WORDS = 3
_CONTEXT_WORDS = 6


class Query(NamedTuple):
    """Mentions that make the same query share its candidates, across documents too."""

    text: str
    name: str  # the text, normalised
    label: str = ""
    left: str = ""  # the context, only where it can change the answer
    right: str = ""
    short_form: str = ""  # what the text spells out, as it is written
    namesakes: int = 0  # how many concepts have the text as a name
    settled: int = NO_ROW  # the synonym that answers it beyond doubt
    by_prior: bool = False  # that synonym comes from a fine-tuned model's annotations
    document: Surroundings | None = None  # only where it can change the answer

    def around(self, words: int) -> str:
        left, right = self.left, self.right
        return normalize(" ".join(left.split()[-words:] + right.split()[:words])) if left or right else ""


class Queries:
    """Each form is computed when a stage first asks for it."""

    def __init__(self, items: Sequence[Query], indexes: Indexes) -> None:
        self.items = items
        self.indexes = indexes
        self.kb = indexes.kb
        self._computed: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.items)

    def take(self, rows: np.ndarray) -> Queries:
        return Queries([self.items[row] for row in rows.tolist()], self.indexes)

    def once[Value](self, compute: Callable[[Queries], Value]) -> Value:
        """What a source or a feature derives from the whole batch, computed only the first time."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        return self._computed[compute]

    @cached_property
    def names(self) -> list[str]:
        return [query.name for query in self.items]

    @cached_property
    def spellings(self) -> Strings:
        return Strings.of_texts(self.names)

    @cached_property
    def wordings(self) -> Wordings:
        """Each text, then each one's nearest words, then each one's wider context."""
        contexts = [query.around(words) for words in (_NEAR_WORDS, _CONTEXT_WORDS) for query in self.items]
        return Wordings.of(self.names + contexts, self.indexes.word_vectors)

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.wordings.vectors(np.arange(len(self)))

    @cached_property
    def unknown_shares(self) -> np.ndarray:
        """How many of each text's words have no vector of their own."""
        return guessed_shares(self.wordings, len(self))

    @cached_property
    def context_vectors(self) -> np.ndarray:
        return self.wordings.vectors(np.arange(2 * len(self), 3 * len(self)))

    @cached_property
    def exact_names(self) -> np.ndarray:
        """[queries, 2]: the vocabulary's name that the text is, and the one that its short form is, or `NO_ROW`."""
        places, names = self.kb.exact_names(
            [text for query in self.items for text in (query.name, query.short_form and normalize(query.short_form))]
        )
        found = np.full(2 * len(self), NO_ROW)
        found[places] = names
        return found.reshape(len(self), 2)

    @cached_property
    def is_short_form(self) -> np.ndarray:
        return np.array([is_short_form(query.text) for query in self.items], bool)

    @cached_property
    def is_shared(self) -> np.ndarray:
        return np.array([query.namesakes > 1 for query in self.items])
