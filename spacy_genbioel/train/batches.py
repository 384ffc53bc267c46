"""A mixture of example sources as a data set that is made as it is read."""

from random import Random
from typing import NamedTuple

import torch
from torch.utils.data import Dataset

from ..generator.format import Codec
from .example import Example, Source

IGNORED = -100
_LENGTH_BANDS = 8
_BATCHES_PER_POOL = _LENGTH_BANDS**2


class Tokenized(NamedTuple):
    source: list[int]
    prompt: list[int]
    names: list[list[int]]  # the right one first


def _decoder_length(example: Tokenized) -> int:
    return len(example.prompt) + max(map(len, example.names))


class ExampleStream(Dataset[Tokenized]):
    """Example `n` depends only on `n` and the seed, so a run repeats, resumes and splits among processes."""

    def __init__(self, sources: list[tuple[Source, float]], codec: Codec, batch_size: int, steps: int, seed: int):
        self._codec = codec
        self._batch_size = batch_size
        self._steps = steps
        self._seed = seed
        self._pool_size = batch_size * _BATCHES_PER_POOL
        total = sum(share for _, share in sources)
        self._quotas = [(source, int(self._pool_size * share / total)) for source, share in sources]
        self._quotas[0] = (sources[0][0], self._pool_size - sum(quota for _, quota in self._quotas[1:]))
        self._pool: tuple[int, list[Tokenized]] = (-1, [])

    def __len__(self) -> int:
        return self._steps * self._batch_size

    def __getitem__(self, index: int) -> Tokenized:
        number, place = divmod(index, self._pool_size)
        if self._pool[0] != number:
            self._pool = (number, self._make_pool(number))
        return self._pool[1][place]

    def _tokenize(self, example: Example) -> Tokenized:
        names = [self._codec.encode_name(name) for name in (example.name, *example.wrong_names)]
        return Tokenized(*self._codec.encode(example.passage), names)

    def _make_pool(self, number: int) -> list[Tokenized]:
        """Batches of like lengths, in random order."""
        rng = Random(f"{self._seed} {number}")
        examples = [
            self._tokenize(source(index, rng))
            for source, quota in self._quotas
            for index in range(number * quota, (number + 1) * quota)
        ]
        rng.shuffle(examples)
        examples.sort(key=lambda example: len(example.source))
        band = len(examples) // _LENGTH_BANDS
        for start in range(0, len(examples), band):
            examples[start : start + band] = sorted(examples[start : start + band], key=_decoder_length)
        starts = rng.sample(range(0, len(examples), self._batch_size), _BATCHES_PER_POOL)
        return [example for start in starts for example in examples[start : start + self._batch_size]]


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    width += -width % (1 if width < 12 else 4)  # fewer shapes for oneDNN to compile kernels for
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])


def collate(examples: list[Tokenized]) -> dict[str, torch.Tensor]:
    """Decoder rows hold every right name, then the wrong ones; `owners` maps them to encoder rows."""
    rows = [(owner, example.names[0]) for owner, example in enumerate(examples)]
    rows += [(owner, name) for owner, example in enumerate(examples) for name in example.names[1:]]
    return {
        "input_ids": _padded([example.source for example in examples], 0),
        "attention_mask": _padded([[1] * len(example.source) for example in examples], 0),
        "decoder_input_ids": _padded([examples[owner].prompt + name[:-1] for owner, name in rows], 0),
        "labels": _padded([[IGNORED] * (len(examples[owner].prompt) - 1) + name for owner, name in rows], IGNORED),
        "owners": torch.tensor([owner for owner, _ in rows]),
    }
