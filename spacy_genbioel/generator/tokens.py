"""The token embeddings, which serve as the output layer too: computed only for the tokens that the trie allows."""

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import quantized
from ..core.hardware import Hardware
from ..core.kernels import compiled, dot
from .checkpoint import Weights
from .layers import Linear, padded

_ROWS_PER_SOFTMAX = 256
_TOKENS_PER_BLOCK = 512


class TokenTable:
    """A vector for each token, on the CPU, in 16-bit integers with a scale for each."""

    def __init__(self, weight: Tensor) -> None:
        self.values, self.scales = np.empty(weight.shape, np.int16), np.empty(len(weight), np.float32)
        for start in range(0, len(weight), _TOKENS_PER_BLOCK):
            part = slice(start, start + _TOKENS_PER_BLOCK)
            self.values[part], self.scales[part] = quantized(weight[part].float().numpy(), np.int16)

    def vectors(self, tokens: np.ndarray, scale: float = 1) -> Tensor:
        return torch.from_numpy(self.values[tokens] * (scale * self.scales[tokens, None]))


@compiled
def _products(hidden: np.ndarray, rows: np.ndarray, table: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    products = np.empty(len(rows), np.float32)
    for pair in range(len(rows)):
        products[pair] = dot(hidden[rows[pair]], table[tokens[pair]])
    return products


class OutputLayer:
    def __init__(self, weights: Weights, embeddings: TokenTable, hardware: Hardware, normalizer: float | None) -> None:
        self._hardware = hardware
        self._table = TokenTable(weights["lm_head.weight"]) if "lm_head.weight" in weights else embeddings
        count = len(self._table.values)
        self._bias = weights.get("final_logits_bias", torch.zeros(count)).flatten().float().numpy().copy()
        self._normalizer = self.restricted_to(np.arange(count)) if normalizer is None else normalizer

    def restricted_to(self, tokens: np.ndarray) -> Linear:
        return Linear(self._table.vectors(tokens), torch.from_numpy(self._bias[tokens]), self._hardware)

    def normalizers(self, hidden: Tensor) -> np.ndarray:
        """Each row's log-denominator: a constant where the model was trained so, else the full softmax's."""
        if not isinstance(self._normalizer, Linear):
            return np.full(len(hidden), self._normalizer, np.float32)
        blocks = hidden.split(_ROWS_PER_SOFTMAX)
        return torch.cat([self._normalizer(block).float().logsumexp(-1) for block in blocks]).cpu().numpy()

    def logits(self, hidden: np.ndarray, rows: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The logit of each (row, token) pair."""
        tokens = tokens.astype(np.int64)
        return _products(hidden, rows, self._table.values, tokens) * self._table.scales[tokens] + self._bias[tokens]

    def best(self, hidden: np.ndarray, rows: np.ndarray, layer: Linear, count: int) -> np.ndarray:
        """[rows, count]: which of a restricted layer's tokens are likeliest."""
        logits = layer(self._hardware.place(torch.from_numpy(hidden[padded(rows)])))[: len(rows)]
        return np.sort(logits.topk(count, sorted=False).indices.cpu().numpy())
