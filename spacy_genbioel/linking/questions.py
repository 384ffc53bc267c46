"""A batch of cases, in the forms in which they are compared with names."""

from typing import NamedTuple, Self

import numpy as np

from ..embeddings.index import head_keys
from ..embeddings.texts import Wordings
from ..embeddings.word_vectors import WordVectors
from ..kb import Vocabulary
from ..kb.normalize import normalize
from .cases import Case, is_short_form
from .labels import LabelTypes

NO_NAME = -1
_NEAR_WORDS = 3
_CONTEXT_WORDS = 6


def _around(case: Case, words: int) -> str:
    _, left, right = case.query
    return normalize(" ".join(left.split()[-words:] + right.split()[:words])) if left or right else ""


class Questions(NamedTuple):
    cases: list[Case]
    texts: list[str]  # normalised
    wordings: Wordings  # each text, then each one's nearest words, then each one's wider context
    vectors: np.ndarray
    context_vectors: np.ndarray
    exact_names: np.ndarray  # [cases, 2]: the name that the text is, and the one that its short form is
    heads: np.ndarray
    label_fits: np.ndarray
    columns: dict[str, np.ndarray]  # the features of the case alone

    @classmethod
    def of(cls, cases: list[Case], kb: Vocabulary, word_vectors: WordVectors, labels: LabelTypes) -> Self:
        count, texts = len(cases), [case.name for case in cases]
        contexts = [_around(case, words) for words in (_NEAR_WORDS, _CONTEXT_WORDS) for case in cases]
        wordings = Wordings.of(texts + contexts, word_vectors)
        places, names = kb.exact_names([text for case in cases for text in (case.name, case.short_form)])
        exact_names = np.full(2 * count, NO_NAME)
        exact_names[places] = names
        columns = {
            "mention_unknown": wordings.guessed_shares()[:count],
            "mention_length": np.log([min(len(text), 60) + 1 for text in texts]),
            "mention_is_short_form": np.array([is_short_form(case.query.mention) for case in cases]),
        }
        return cls(
            cases,
            texts,
            wordings,
            wordings.vectors(np.arange(count)),
            wordings.vectors(np.arange(2 * count, 3 * count)),
            exact_names.reshape(count, 2),
            head_keys([case.query.mention for case in cases]),
            labels.fits([case.label for case in cases]),
            columns,
        )
