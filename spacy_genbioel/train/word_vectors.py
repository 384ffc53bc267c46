"""Tuning the word vectors so that a concept's wordings lie together."""

from collections.abc import Iterable
from random import Random

import numpy as np
import torch
from torch.nn import functional

from ..core.arrays import Ragged
from ..core.progress import progress
from ..embeddings.texts import Wordings
from ..embeddings.word_vectors import WordVectors, gram_rows
from ..kb import Vocabulary
from ..kb.normalize import loosen
from .mentions import MentionGroup

_BATCH = 512
_TEMPERATURE = 0.07
_MOST_CONCEPTS = 40_000
_MENTION_REPEATS = 3


def synonym_sets(kb: Vocabulary) -> list[list[str]]:
    """The differently worded names of each concept, or of a sample of them."""
    rows = range(0, len(kb), len(kb) // _MOST_CONCEPTS + 1)
    return [list({loosen(name): name for name in kb.names.texts(kb.names_of(row)[:30][::-1])}.values()) for row in rows]


def mention_sets(groups: Iterable[MentionGroup]) -> list[list[str]]:
    """Each annotated concept's canonical name with all its mentions, and with each one that is not a name."""
    sets: dict[str, dict[str, None]] = {}
    pairs = []
    for group in groups:
        name = group.kb.names[group.kb.names_of(group.concept)[0]]
        sets.setdefault(name, {name: None})[group.wording] = None
        pairs += [] if group.is_exact else [[group.wording, name]] * _MENTION_REPEATS
    return [list(own) for own in sets.values()] + pairs


def _pooled(rows: Ragged, table: torch.Tensor, mode: str) -> torch.Tensor:
    """The "sum" or "mean" of the table's vectors for each row."""
    return functional.embedding_bag(
        torch.from_numpy(rows.values).long(), table, torch.from_numpy(rows.offsets[:-1]), mode=mode
    )


class Tuning:
    """A word is its own row plus the mean of its n-grams' rows."""

    def __init__(self, start: WordVectors, texts: list[str], train_grams: bool = False) -> None:
        self._rows = {text: row for row, text in enumerate(texts)}
        self._texts, self.words = start.as_words(texts)
        self._grams = Ragged.of(map(gram_rows, self.words))
        self.gram_table = torch.tensor(start.grams, requires_grad=train_grams)
        guesses = _pooled(self._grams, self.gram_table.detach(), "mean")
        self._word_table = (torch.from_numpy(start.words(self.words)) - guesses).requires_grad_()

    def word_vectors(self, numbers: np.ndarray, dropout: float = 0) -> torch.Tensor:
        own = functional.embedding(torch.from_numpy(numbers).long(), self._word_table, sparse=True)
        own = own * (torch.rand(len(own), 1) >= dropout)  # so that the n-grams learn to stand alone
        return own + _pooled(self._grams.take(numbers), self.gram_table, "mean")

    def _embed(self, rows: np.ndarray) -> torch.Tensor:
        texts = self._texts.take(rows)
        numbers, which = np.unique(texts.values, return_inverse=True)
        words = self.word_vectors(numbers, 0.05 * self.gram_table.requires_grad)
        return functional.normalize(_pooled(Ragged(which, texts.offsets), words, "sum"))

    def run(
        self,
        sets: list[list[str]],
        anchors: torch.Tensor,
        steps: int,
        rate: float,
        anchor_weight: float,
        seed: int,
    ) -> None:
        """Learn to pick a text's partner in its set from among similar texts, while staying near `anchors`.

        Those are for the first texts, which must include the first of each set.
        """
        rng = Random(seed)
        torch.manual_seed(seed)
        paired = [[self._rows[text] for text in own] for own in sets if len(own) > 1]
        centers, half = anchors[[own[0] for own in paired]], min(_BATCH // 2, len(paired))
        optimizers: list[torch.optim.Optimizer] = [
            torch.optim.SparseAdam([self._word_table]),
            torch.optim.Adam([self.gram_table]),
        ]
        for step in progress(range(steps if len(paired) > 1 else 0), "Word vectors", "steps"):
            # Half the batch is one concept's neighbourhood, where telling names apart is hard.
            near = (centers @ rng.choice(centers)).topk(half).indices.tolist()
            chosen = {paired[number][0]: paired[number] for number in near + rng.sample(range(len(paired)), half)}
            lefts, rights = np.array([rng.sample(own, 2) for own in chosen.values()]).T
            anchored = np.array(rng.choices(range(len(anchors)), k=_BATCH))
            left, right, own = self._embed(np.concatenate([lefts, rights, anchored])).split(
                [len(lefts), len(lefts), _BATCH]
            )
            logits, labels = left @ right.T / _TEMPERATURE, torch.arange(len(lefts))
            loss = (functional.cross_entropy(logits, labels) + functional.cross_entropy(logits.T, labels)) / 2
            (loss + anchor_weight * (1 - (own * anchors[anchored]).sum(1)).mean()).backward()
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate * (1 - step / steps)
                optimizer.step()
                optimizer.zero_grad()


def tune_word_vectors(start: WordVectors, sets: list[list[str]], epochs: float, seed: int) -> WordVectors:
    texts = list(dict.fromkeys(text for own in sets for text in own))
    tuning = Tuning(start, texts)
    pairable = [len(own) for own in sets if len(own) > 1]
    steps = int(epochs * sum(pairable) / max(1, min(_BATCH, len(pairable))))
    anchors = torch.from_numpy(Wordings.of(texts, start).vectors(np.arange(len(texts))))
    tuning.run(sets, anchors, min(steps, 3000), rate=0.004, anchor_weight=2.0, seed=seed)
    return start.updated(tuning.words, tuning.word_vectors(np.arange(len(tuning.words))).detach().numpy())
