"""The tagger's layers as a Thinc model over any token encoder."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, PyTorchShim, torch2xp, xp2torch
from thinc.types import ArgsKwargs
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..core.hardware import has_bf16
from ..tagger.head import TaggerHead

Scores = tuple[Tensor, Tensor]  # the CRF's emissions and transitions


class _FasterShim(PyTorchShim):
    """New layers need larger steps than a pre-trained encoder, and spaCy has one optimizer for both."""

    rate_factor = 1.0

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(cast(Optimizer, partial(optimizer, lr_scale=self.rate_factor)))


def build_tagger_model(
    tok2vec: Model,
    width: int,
    kernel_sizes: Sequence[int],
    channels: int,
    lstm_width: int,
    dropout: float,
    rate_factor: float,
    frozen_layers: int,
) -> Model[list[Doc], Scores]:
    shim = _FasterShim(TaggerHead(width, kernel_sizes, channels, lstm_width, dropout))
    shim.rate_factor = rate_factor
    return Model(
        "genbioel_crf_tagger",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        shims=[shim],
        attrs={"frozen_layers": frozen_layers},
    )


def head_of(model: Model) -> TaggerHead:
    return model.shims[0]._model


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)


def _run_in_bf16(module: torch.nn.Module) -> None:
    """Thinc's mixed precision is for GPUs only."""
    module.register_forward_pre_hook(_enter_bf16)
    module.register_forward_hook(_leave_bf16, always_call=True)


def _enter_bf16(*_: Any) -> None:
    torch.set_autocast_dtype("cpu", torch.bfloat16)
    torch.set_autocast_enabled("cpu", True)


def _leave_bf16(*_: Any) -> None:
    torch.set_autocast_enabled("cpu", False)


def _prepare_encoder(model: Model) -> None:
    """Once for each loaded BERT-like encoder: freeze its lower part, and use bf16 on a CPU that has it."""
    for node in model.walk():
        transformer: Any = getattr(node, "transformer", None)
        if not hasattr(transformer, "encoder") or getattr(transformer, "genbioel_prepared", False):
            continue
        transformer.genbioel_prepared = True
        if (frozen := model.attrs["frozen_layers"]) >= 0:
            transformer.embeddings.requires_grad_(False)
            transformer.encoder.layer[:frozen].requires_grad_(False)
        if transformer.device.type == "cpu" and has_bf16(transformer.device):
            _run_in_bf16(transformer.encoder)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Scores, Callable[[Scores], Any]]:
    _prepare_encoder(model)
    vectors, backprop_encoder = model.layers[0](docs, is_train)
    tokens = pad_sequence([xp2torch(own) for own in vectors], batch_first=True).requires_grad_(is_train)
    lengths = torch.tensor(list(map(len, docs)), device=tokens.device)
    scores, backprop_head = model.shims[0](ArgsKwargs((tokens, lengths), {}), is_train)

    def backprop(gradients: Scores) -> Any:
        d_tokens = backprop_head(ArgsKwargs((scores,), {"grad_tensors": gradients})).args[0]
        return backprop_encoder(
            [torch2xp(own[: len(doc)].contiguous()) for own, doc in zip(d_tokens, docs, strict=True)]
        )

    return scores, backprop
