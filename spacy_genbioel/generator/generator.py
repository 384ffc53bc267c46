"""A model bound to a vocabulary."""

from collections.abc import Iterator

import numpy as np
import torch

from ..core.arrays import Ragged
from ..core.errors import InputError
from ..core.hardware import Hardware
from .checkpoint import Checkpoint
from .format import Passage
from .network import Network
from .search import Beams, Paths, TrieDecoder
from .tokens import OutputLayer
from .trie import Trie

_MENTIONS_PER_BATCH = {"cpu": 64, "cuda": 512}
# Longer inputs or more beams than these make smaller batches.
_USUAL_TOKENS = 48
_USUAL_BEAMS = 5


class Generator:
    def __init__(self, checkpoint: Checkpoint, trie: Trie, hardware: Hardware) -> None:
        self.checkpoint = checkpoint
        self.hardware = hardware
        self.codec = checkpoint.codec
        try:
            weights = checkpoint.weights()
            network = Network(checkpoint.config, weights, hardware)
        except KeyError as error:
            raise InputError(f"the model lacks {error}", checkpoint.folder) from None
        if self.codec.token_count > len(weights["shared.weight"]):
            raise InputError("the tokenizer has tokens that the weights lack", checkpoint.base_folder)
        self.trie = trie
        output = OutputLayer(weights, network.embeddings, hardware, checkpoint.spec.log_normalizer)
        self._decoder = TrieDecoder(network, output, trie)
        self._batch_size = _MENTIONS_PER_BATCH[hardware.device.type]

    def search(
        self, passages: list[Passage], beams: Beams, listed: Ragged | None = None, searched: np.ndarray | None = None
    ) -> Paths:
        """Score the leaves that are `listed` for each passage, and search the trie for all or the `searched`."""
        inputs = [self.codec.encode(passage) for passage in passages]
        listed = listed or Ragged(np.zeros(0, np.int64), np.zeros(len(passages) + 1, np.int64))
        searched = np.ones(len(passages), bool) if searched is None else searched
        found = []
        for places in self._batches(np.array([len(encoded.source) for encoded in inputs]), beams.width):
            mentions, leaves = listed.gather(places)
            batch = [inputs[place] for place in places]
            with torch.inference_mode():
                paths = self._decoder.search(batch, mentions << 32 | leaves, searched[places], beams)
            found.append(paths._replace(mentions=places[paths.mentions]))
        return Paths.joined(found)

    def _batches(self, lengths: np.ndarray, beams: int) -> Iterator[np.ndarray]:
        """Places in `lengths`, in batches of like ones."""
        order = (-lengths).argsort(kind="stable")
        while len(order):
            cost = max(1, lengths[order[0]] / _USUAL_TOKENS, beams / _USUAL_BEAMS)
            size = max(1, int(self._batch_size / cost))
            yield order[:size]
            order = order[size:]
