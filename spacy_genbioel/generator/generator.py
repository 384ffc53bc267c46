"""A model bound to a vocabulary."""

from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..kb.trie import Trie
from .checkpoint import Checkpoint
from .format import Query
from .layers import Hardware
from .network import Network
from .output import OutputLayer
from .search import Batch, TrieDecoder

_MENTIONS_PER_BATCH = {"cpu": 64, "cuda": 512}
# Longer inputs or more beams than these make smaller batches.
_USUAL_TOKENS = 48
_USUAL_BEAMS = 5


class Generator:
    def __init__(self, checkpoint: Checkpoint, trie: Trie, hardware: Hardware) -> None:
        self.checkpoint = checkpoint
        self.codec = checkpoint.codec
        try:
            network = Network(checkpoint.config, checkpoint.weights(), hardware)
        except KeyError as error:
            raise InputError(f"the model lacks {error}", checkpoint.folder) from None
        self.trie = trie
        self._decoder = TrieDecoder(network, OutputLayer(network, checkpoint.spec.log_normalizer), self.trie)
        self._batch_size = _MENTIONS_PER_BATCH[hardware.device.type]

    def batches(self, queries: list[Query], beams: int = _USUAL_BEAMS) -> Iterator[tuple[np.ndarray, Batch]]:
        """Encode the queries in batches of like lengths, each with its places in `queries`."""
        inputs = [self.codec.encode(query) for query in queries]
        lengths = np.array([len(encoded.source) for encoded in inputs])
        order = np.argsort(-lengths, kind="stable")
        while len(order):
            cost = max(1, lengths[order[0]] / _USUAL_TOKENS, beams / _USUAL_BEAMS)
            size = max(1, int(self._batch_size / cost))
            places, order = order[:size], order[size:]
            yield places, Batch(self._decoder, [inputs[place] for place in places])
