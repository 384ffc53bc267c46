"""The output layer, computed only for the tokens that the trie allows."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .network import Network

_ROWS_PER_SOFTMAX = 256
_PAIRS_PER_BLOCK = 1024


class OutputLayer:
    def __init__(self, network: Network, log_normalizer: float | None) -> None:
        self._network = network
        self._log_normalizer = log_normalizer
        self._bias = network.output_bias.cpu().numpy()

    def normalizers(self, hidden: Tensor) -> np.ndarray:
        """Each row's log-denominator: a constant where the model was trained so, else the full softmax's."""
        if self._log_normalizer is not None:
            return np.full(len(hidden), self._log_normalizer, np.float32)
        weight, bias = self._network.output_weight, self._network.output_bias
        blocks = hidden.split(_ROWS_PER_SOFTMAX)
        return torch.cat([(functional.linear(block, weight) + bias).logsumexp(-1) for block in blocks]).cpu().numpy()

    def logits(self, hidden: Tensor, rows: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The logit of each (row, token) pair, summed in fp32."""
        network, logits = self._network, []
        blocks = (network.tensor(values.astype(np.int64)).split(_PAIRS_PER_BLOCK) for values in (rows, tokens))
        for some_rows, some_tokens in zip(*blocks, strict=True):
            words = network.output_weight.index_select(0, some_tokens).float()
            logits.append(words.mul_(hidden.index_select(0, some_rows)).sum(1))
        return torch.cat(logits).cpu().numpy() + self._bias[tokens]

    def restricted_to(self, tokens: np.ndarray) -> tuple[Tensor, Tensor]:
        """The weight and bias of some tokens, for `best`."""
        indices = self._network.tensor(tokens.astype(np.int64))
        return self._network.output_weight.index_select(0, indices), self._network.output_bias[indices]

    @staticmethod
    def best(hidden: Tensor, layer: tuple[Tensor, Tensor], count: int) -> np.ndarray:
        """[rows, count]: which of a restricted layer's tokens are likeliest."""
        logits = functional.linear(hidden, layer[0]) + layer[1]
        return logits.topk(min(count, len(layer[1])), sorted=False).indices.sort().values.cpu().numpy()
