"""The layers between the encoder and the CRF."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Convolutions(nn.Module):
    """Convolutions with ReLU and max-pooling that keep the length.

    Their output goes beside the encoder's, not in its place: pooling blurs where an entity ends.
    """

    def __init__(self, width: int, channels: int, kernel_sizes: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv1d(width, channels, size, padding="same") for size in kernel_sizes)

    def forward(self, tokens: Tensor, is_token: Tensor) -> Tensor:
        """[texts, tokens, width] -> [texts, tokens, width + channels * kernels]"""
        mask = is_token[:, None, :]
        columns = tokens.transpose(1, 2) * mask
        features = torch.cat([layer(columns) for layer in self.layers], 1).relu() * mask
        return torch.cat([tokens, functional.max_pool1d(features, 3, stride=1, padding=1).transpose(1, 2)], 2)


class TaggerHead(nn.Module):
    """Token vectors in; the CRF's emissions and transitions out."""

    def __init__(self, width: int, kernel_sizes: Sequence[int], channels: int, lstm_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.convolutions = Convolutions(width, channels, kernel_sizes) if kernel_sizes else None
        width += channels * len(kernel_sizes)
        self.lstm = nn.LSTM(width, lstm_width, batch_first=True, bidirectional=True) if lstm_width else None
        self._output_width = 2 * lstm_width or width
        self.resize(1)

    def resize(self, tags: int) -> None:
        device = self.transitions.device if hasattr(self, "transitions") else None
        self.emit = nn.Linear(self._output_width, tags, device=device)
        self.transitions: nn.Parameter = nn.Parameter(torch.zeros(tags + 1, tags + 1, device=device))

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        self.resize(len(state_dict["emit.bias"]))
        return super().load_state_dict(state_dict, *args, **kwargs)

    def forward(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.dropout(tokens)
        if self.convolutions:
            tokens = self.convolutions(tokens, torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None])
        if self.lstm:
            packed = pack_padded_sequence(tokens, lengths.cpu(), batch_first=True, enforce_sorted=False)
            tokens = self.dropout(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])
        return self.emit(tokens), self.transitions.clone()
