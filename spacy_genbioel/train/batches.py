"""A mixture of example sources as a data set that is made as it is read."""

from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

import torch
from torch.utils.data import Dataset

from ..generator.format import Codec
from .example import Example, Source
from .near_misses import with_unrelated_names
from .settings import TrainSettings

# Batches in each band of like source lengths. The longest sources vary the most, so their bands are narrow.
_BANDS = (12, 12, 12, 12, 8, 4, 2, 1, 1)
BATCHES_PER_POOL = sum(_BANDS)


class Tokenized(NamedTuple):
    """The decoder reads a tree, in which the prompt and the names share their prefixes."""

    source: list[int]
    tokens: list[int]  # one for each node
    parents: list[int]
    names: list[list[tuple[int, int]]]  # the (node, next token) steps of each, the right one first
    has_unrelated: bool  # whether the last name is

    @classmethod
    def of(cls, example: Example, codec: Codec) -> Tokenized:
        source, prompt = codec.encode(example.passage)
        nodes: dict[tuple[int, int], int] = {}
        names = []
        for name in map(
            codec.encode_name, (example.name, *example.wrong_names, *filter(None, [example.unrelated_name]))
        ):
            path = [-1]
            for token in prompt + name[:-1]:
                path.append(nodes.setdefault((path[-1], token), len(nodes)))
            names.append(list(zip(path[len(prompt) :], name, strict=True)))
        return cls(
            source, [token for _, token in nodes], [parent for parent, _ in nodes], names, bool(example.unrelated_name)
        )


class ExampleStream(Dataset[Tokenized]):
    """Example `n` depends only on `n` and the settings, so a run repeats, resumes and splits among processes."""

    def __init__(self, sources: list[tuple[Source, float]], codec: Codec, settings: TrainSettings):
        self._codec = codec
        self._settings = settings
        self._pool_size = settings.batch_size * BATCHES_PER_POOL
        total = sum(share for _, share in sources)
        self._quotas = [(source, int(self._pool_size * share / total)) for source, share in sources]
        self._quotas[0] = (sources[0][0], self._pool_size - sum(quota for _, quota in self._quotas[1:]))
        self._pool: tuple[int, list[Tokenized]] = (-1, [])

    def __len__(self) -> int:
        return self._settings.steps * self._settings.batch_size

    def __getitem__(self, index: int) -> Tokenized:
        # The loader deals its batches to the workers in turn, so each worker reads a pool of its own.
        size, workers = self._settings.batch_size, max(1, self._settings.workers)
        turn, worker = divmod(index // size, workers)
        lap, batch = divmod(turn, BATCHES_PER_POOL)
        number, place = lap * workers + worker, batch * size + index % size
        if self._pool[0] != number:
            self._pool = (number, self._make_pool(number))
        return self._pool[1][place]

    def _make_pool(self, number: int) -> list[Tokenized]:
        """Batches of like lengths, in random order."""
        rng = Random(f"{self._settings.seed} {number}")
        made = [
            source(index, rng)
            for source, quota in self._quotas
            for index in range(number * quota, (number + 1) * quota)
        ]
        examples = [
            Tokenized.of(one, self._codec) for one in with_unrelated_names(made, self._settings.unrelated_names, rng)
        ]
        rng.shuffle(examples)
        examples.sort(key=lambda example: len(example.source))
        for start, end in pairwise(self._settings.batch_size * bound for bound in accumulate(_BANDS, initial=0)):
            examples[start:end] = sorted(examples[start:end], key=lambda example: len(example.tokens))
        starts = rng.sample(range(0, len(examples), self._settings.batch_size), BATCHES_PER_POOL)
        return [example for start in starts for example in examples[start : start + self._settings.batch_size]]


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    width += -width % (1 if width < 12 else 4)  # fewer shapes for oneDNN to compile kernels for
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])


def _ancestry(parents: torch.Tensor) -> torch.Tensor:
    """[examples, nodes, nodes]: whether a node is, or descends from, another."""
    sees = torch.eye(parents.shape[1], dtype=torch.bool).repeat(len(parents), 1, 1)
    for node in range(1, parents.shape[1]):
        sees[:, node] |= sees[torch.arange(len(parents)), parents[:, node]]
    return sees


def collate(examples: list[Tokenized]) -> dict[str, torch.Tensor]:
    """`steps` are rows of (name, node, next token). The right names come first; `owners` has each name's example."""
    names = [(owner, example.names[0]) for owner, example in enumerate(examples)]
    names += [(owner, name) for owner, example in enumerate(examples) for name in example.names[1:]]
    return {
        "input_ids": _padded([example.source for example in examples], 0),
        "attention_mask": _padded([[1] * len(example.source) for example in examples], 0),
        "decoder_input_ids": _padded([example.tokens for example in examples], 0),
        "ancestry": _ancestry(_padded([example.parents for example in examples], 0)),
        "steps": torch.tensor([(number, *step) for number, (_, name) in enumerate(names) for step in name]),
        "is_unrelated": torch.tensor(
            [examples[owner].has_unrelated and name is examples[owner].names[-1] for owner, name in names]
        ),
        "owners": torch.tensor([owner for owner, _ in names]),
    }
