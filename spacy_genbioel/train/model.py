"""BART with the linker's loss, ready to train."""

import math

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn import functional
from transformers import BartConfig, BartForConditionalGeneration

from ..core.errors import InputError
from ..generator.checkpoint import Checkpoint, Weights
from .settings import TrainSettings

_ADAPTED_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
_PEFT_PREFIX = "base_model.model.model."
_NORMALIZER_WEIGHT = 0.1
_HIDDEN = -1e4  # in a mask
_PREFERENCE_SHARPNESS = 0.5
_UNRELATED_LOG_PROB, _UNRELATED_WEIGHT = -65.0, 3.0
# Dividing by a constant, not by the batch's tokens, keeps the gradient the same however a batch is split.
_TYPICAL_NAME_TOKENS = 6


class NameModel(BartForConditionalGeneration):
    """`forward` returns the loss on a batch from `collate`."""

    label_smoothing: float = 0.0
    preference_weight: float = 0.0
    log_normalizer: float | None = None
    output_tokens: Tensor | None = None  # the softmax runs over these tokens; sorted
    sampled_tokens: int = 0  # or, if not 0, over about this many of them

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        decoder_input_ids: Tensor,
        ancestry: Tensor,
        steps: Tensor,
        is_unrelated: Tensor,
        owners: Tensor,
    ) -> dict[str, Tensor]:
        count, (names, nodes, tokens) = len(input_ids), steps.T.contiguous()
        encoded = self.model.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        hidden = self._decode(decoder_input_ids, ancestry, encoded, attention_mask)[owners[names], nodes]
        # Linking takes a self-normalised model's logits as they are, so wrong names need no softmax.
        right = int((names < count).sum())
        normalized = len(steps) if self.log_normalizer is None else right
        logits, targets = self._logits(hidden[:normalized], tokens[:normalized], input_ids)
        normalizers = logits.logsumexp(-1)
        log_probs = logits.gather(1, targets[:, None])[:, 0] - normalizers

        losses = -log_probs
        if self.label_smoothing:
            losses = losses.lerp(normalizers - logits.mean(-1), self.label_smoothing)
        loss = losses[:right].sum()
        if self.log_normalizer is not None:
            loss = loss + _NORMALIZER_WEIGHT * (normalizers - self.log_normalizer).square().sum()
        if len(owners) > count:
            if self.log_normalizer is not None:
                products = (hidden.float() * self.lm_head.weight[tokens]).sum(1)
                log_probs = products + self.get_buffer("final_logits_bias")[0, tokens] - self.log_normalizer
                log_probs = torch.cat([log_probs[:right].clamp(max=0), log_probs[right:]])  # as linking caps them
            scores = log_probs.new_zeros(len(owners)).index_add(0, names, log_probs)
            # Among thousands of unrelated names, some outscore a fair paraphrase unless all are far below it.
            bounds = torch.where(is_unrelated, _UNRELATED_LOG_PROB, scores[owners])[count:]
            weights = torch.where(is_unrelated, _UNRELATED_WEIGHT, self.preference_weight)[count:]
            loss = loss - (weights * functional.logsigmoid(_PREFERENCE_SHARPNESS * (bounds - scores[count:]))).sum()
        return {"loss": loss / (count * _TYPICAL_NAME_TOKENS)}

    def _decode(self, tokens: Tensor, ancestry: Tensor, encoded: Tensor, is_source: Tensor) -> Tensor:
        """The decoder's own `forward` takes only sequences; in a tree, a node's position is its depth."""
        decoder, depths = self.model.decoder, ancestry.sum(-1) - 1
        positions = decoder.embed_positions.weight[depths + decoder.embed_positions.offset]
        hidden = decoder.layernorm_embedding(decoder.embed_tokens(tokens) + positions)
        hidden = functional.dropout(hidden, decoder.dropout, self.training)
        own, cross = (_HIDDEN * (sees == 0)[:, None].to(hidden.dtype) for sees in (ancestry, is_source[:, None]))
        for layer in decoder.layers:
            hidden = layer(hidden, own, encoded, encoder_attention_mask=cross, use_cache=False)
        return hidden

    def _logits(self, hidden: Tensor, targets: Tensor, sources: Tensor) -> tuple[Tensor, Tensor]:
        weight, bias = self.lm_head.weight, self.get_buffer("final_logits_bias")[0]
        if self.output_tokens is not None:
            others, own = self.output_tokens.to(targets.device), targets
            if share := min(1, self.sampled_tokens / len(others)):
                # A sampled token stands for those that were not. The mention's own are the likeliest rivals.
                others, own = others[torch.rand(len(others)) < share], torch.cat([targets, sources.flatten()])
                bias = (bias - math.log(share)).index_copy(0, own, bias[own])
            tokens = torch.cat([others, own]).unique()
            weight, bias, targets = weight.index_select(0, tokens), bias[tokens], torch.searchsorted(tokens, targets)
        # Round sizes keep oneDNN from compiling, and keeping, a kernel for each batch.
        rows, count = len(hidden), len(bias)
        if self.output_tokens is not None:
            weight, bias = functional.pad(weight, (0, 0, 0, -count % 256)), functional.pad(bias, (0, -count % 256))
        logits = functional.linear(
            functional.pad(hidden, (0, 0, 0, -rows % max(64, 1 << rows.bit_length() >> 3))), weight, bias
        )
        return logits[:rows, :count].float(), targets


def to_transformers(
    checkpoint: Checkpoint, weights: Weights, kind: type = BartForConditionalGeneration, **config: object
) -> nn.Module:
    """The `transformers` model with these weights, in fp32."""
    model = kind(BartConfig.from_dict(checkpoint.config | config)).float()
    state = {key if key in model.state_dict() else f"model.{key}": tensor for key, tensor in weights.items()}
    for stack in ("encoder", "decoder"):
        state[f"model.{stack}.embed_tokens.weight"] = weights["shared.weight"]
    missing = set(model.load_state_dict(state, strict=False).missing_keys) - {
        "lm_head.weight",
        "final_logits_bias",
    }
    if missing:
        raise InputError(f"the model lacks {min(missing)}", checkpoint.folder)
    return model.eval()


def prepare_model(
    checkpoint: Checkpoint, settings: TrainSettings, output_tokens: Tensor | None, bf16: bool
) -> nn.Module:
    """The model to train. An adapter that the checkpoint already has goes on training."""
    adapter = checkpoint.adapter() if settings.weights == "adapter" else {}
    dropouts = {
        "dropout": settings.dropout,
        "attention_dropout": settings.attention_dropout,
        "activation_dropout": 0.0,
    }
    weights = checkpoint.base_weights() if adapter else checkpoint.weights()
    model = to_transformers(checkpoint, weights, NameModel, **dropouts)
    assert isinstance(model, NameModel)
    if not torch.cuda.is_available():
        model.set_attn_implementation("eager")  # far faster than SDPA in the CPU's backward pass
    model.label_smoothing = settings.label_smoothing
    model.preference_weight = settings.preference_weight
    model.log_normalizer = checkpoint.spec.log_normalizer
    model.output_tokens = output_tokens
    model.sampled_tokens = settings.sampled_tokens
    if settings.weights == "layers":
        for name, weight in model.named_parameters():
            weight.requires_grad_(name.endswith(tuple(f".{layer}.weight" for layer in _ADAPTED_LAYERS)))
    if settings.weights != "adapter":
        return model

    rank = next((len(tensor) for key, tensor in adapter.items() if "lora_A" in key), settings.rank)
    lora = LoraConfig(r=rank, lora_alpha=rank, target_modules=_ADAPTED_LAYERS)
    # The frozen weights are cast once here rather than at every step; peft keeps the adapter in fp32.
    adapted = get_peft_model(nn.Module.to(model, torch.bfloat16) if bf16 else model, lora)
    for module in adapted.modules():
        if isinstance(module, LoraLayer):
            module.cast_input_dtype_enabled = not bf16
    if adapter:
        set_peft_model_state_dict(adapted, {_PEFT_PREFIX + key: tensor for key, tensor in adapter.items()})
    return adapted


def trained_adapter(model: nn.Module) -> Weights:
    state = get_peft_model_state_dict(model, save_embedding_layers=False)
    return {key.removeprefix(_PEFT_PREFIX): tensor.detach().cpu() for key, tensor in state.items()}


def trained_weights(model: nn.Module, like: Weights) -> Weights:
    state = {key.removeprefix("model."): tensor for key, tensor in model.state_dict().items()}
    return {key: state[key].detach().float().cpu().clone() for key in like if key in state}
