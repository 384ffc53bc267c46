"""A model on disk or on the hub: finding it, reading it and writing it."""

import pickle
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import torch
from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
lazy from transformers import BartTokenizer

from ..core.errors import InputError, describe_invalid
from ..core.files import read_json, read_versioned_json, write_json
from .format import Codec, InputFormat, SpecialTokens
from .hub import find_model

FORMAT_VERSION = 2
MANIFEST = "generator.json"
ADAPTER = "adapter.safetensors"

_LARGEST_WEIGHT = 1e4

Weights = dict[str, torch.Tensor]
_EMBEDDINGS = (
    "shared.weight",
    "encoder.embed_tokens.weight",
    "decoder.embed_tokens.weight",
    "lm_head.weight",
)


class ModelSpec(BaseModel):
    """The content of `generator.json`. A plain BART checkpoint has the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    base: str | None = None  # the hub model that the folder's adapter belongs to
    encoder_layers: tuple[int, ...] | None = None  # the base's layers that are kept
    decoder_layers: tuple[int, ...] | None = None
    input_format: InputFormat = InputFormat()
    # Set for a model trained to keep the softmax's log-denominator at this value, so that a token's
    # log-probability needs only its own logit.
    log_normalizer: float | None = None
    # Generative mode ranks a name by its log-probability over its length to this power. 1 is the paper's mean.
    length_penalty: float = 1.0
    training: tuple[dict[str, Any], ...] = ()  # each stage's settings and data sources


@dataclass(frozen=True)
class Checkpoint:
    spec: ModelSpec
    folder: Path
    base_folder: Path  # where the configuration, tokenizer and full weights are

    @classmethod
    def open(cls, model: str | PathLike[str]) -> Self:
        folder = find_model(model)
        if not (folder / MANIFEST).exists():
            return cls(ModelSpec(), folder, folder)
        try:
            spec = ModelSpec(**read_versioned_json(folder / MANIFEST, FORMAT_VERSION))
        except ValidationError as error:
            raise InputError(describe_invalid(error), folder / MANIFEST) from None
        return cls(spec, folder, find_model(spec.base) if spec.base else folder)

    @cached_property
    def config(self) -> dict[str, Any]:
        """The `transformers` configuration, for the layers that are kept."""
        config = read_json(self.base_folder / "config.json")
        if config.get("model_type") != "bart":
            raise InputError(f"is a {config.get('model_type')} model, not BART", self.base_folder)
        for stack, kept in self._kept_layers.items():
            if not set(kept) <= set(range(config[f"{stack}_layers"])):
                raise InputError(f"has no {stack} layer {max(kept)}", self.base_folder)
            config[f"{stack}_layers"] = len(kept)
        config.pop("num_hidden_layers", None)  # an alias that would override encoder_layers
        config.pop("_name_or_path", None)  # peft would ask the hub about it at every checkpoint
        return config

    @property
    def _kept_layers(self) -> dict[str, tuple[int, ...]]:
        stacks = {"encoder": self.spec.encoder_layers, "decoder": self.spec.decoder_layers}
        return {stack: kept for stack, kept in stacks.items() if kept}

    @cached_property
    def tokenizer(self) -> Tokenizer:
        path = self.base_folder / "tokenizer.json"
        if path.exists():
            try:
                tokenizer = Tokenizer.from_file(str(path))
            except Exception as error:  # tokenizers raises nothing narrower
                raise InputError(f"is damaged or truncated: {error}", path) from None
        elif (self.base_folder / "merges.txt").exists():
            tokenizer = BartTokenizer.from_pretrained(self.base_folder).backend_tokenizer
        else:
            raise InputError("has no tokenizer.json, nor vocab.json with merges.txt", self.base_folder)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a text's own "</s>" stays text
        return tokenizer

    @cached_property
    def codec(self) -> Codec:
        config = self.config
        end = config.get("eos_token_id", 2)
        start = config.get("decoder_start_token_id")
        special = SpecialTokens(config.get("bos_token_id", 0), end, end if start is None else start)
        return Codec(self.spec.input_format, self.tokenizer, special, config["max_position_embeddings"])

    @property
    def _weights_file(self) -> Path:
        path = self.base_folder / "model.safetensors"
        return path if path.exists() else self.base_folder / "pytorch_model.bin"

    def base_weights(self) -> Weights:
        """The kept layers, numbered from 0 and named as in `BartModel`, plus any output layer of its own."""
        stored = {key.removeprefix("model."): tensor for key, tensor in read_weights(self._weights_file).items()}
        weights = {"shared.weight": next(stored[key] for key in _EMBEDDINGS if key in stored)}
        if not self.config.get("tie_word_embeddings", True):
            weights["lm_head.weight"] = stored["lm_head.weight"]
        for key, tensor in stored.items():
            stack, *rest = key.split(".")
            if (kept := self._kept_layers.get(stack)) and rest[0] == "layers":
                if int(rest[1]) not in kept:
                    continue
                key = ".".join([stack, "layers", str(kept.index(int(rest[1]))), *rest[2:]])
            if key not in _EMBEDDINGS:
                weights[key] = tensor
        return weights

    def adapter(self) -> Weights:
        return read_weights(self.folder / ADAPTER) if self.spec.base else {}

    def weights(self) -> Weights:
        return merge_adapter(self.base_weights(), self.adapter())

    def check_values(self) -> None:
        """What can be told of damage to the folder's own weights without a checksum."""
        path = self.folder / ADAPTER if self.spec.base else self._weights_file
        for name, tensor in read_weights(path).items():
            if tensor.numel() and not all(abs(bound) < _LARGEST_WEIGHT for bound in map(float, tensor.aminmax())):
                raise InputError(f"is damaged: {name} holds a value that no weight has", path)

    def save_adapter(self, folder: Path, adapter: Weights) -> None:
        _write_weights(folder / ADAPTER, {key: tensor.half().contiguous() for key, tensor in adapter.items()})
        _write_spec(folder, self.spec)

    def save_whole(self, folder: Path, weights: Weights) -> None:
        """Write a folder that needs no other, and that `transformers` loads too."""
        stored = {}
        for key, tensor in weights.items():
            name = key if key.startswith(("lm_head", "final_logits")) else f"model.{key}"
            stored[name] = (tensor.half() if torch.equal(tensor.half().float(), tensor) else tensor).contiguous()
        _write_weights(folder / "model.safetensors", stored)
        write_json(folder / "config.json", self.config | {"dtype": "float32"})
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")
        standalone = {"base": None, "encoder_layers": None, "decoder_layers": None}
        _write_spec(folder, self.spec.model_copy(update=standalone))


def _write_weights(path: Path, weights: Weights) -> None:
    path.write_bytes(save(weights, {"format": "pt"}))  # save_file would make it readable by its owner alone


def _write_spec(folder: Path, spec: ModelSpec) -> None:
    write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, **spec.model_dump(mode="json")})


def read_weights(path: Path) -> Weights:
    if not path.exists():
        raise InputError(f"the model's weights are missing: no {path.name}", path.parent)
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return torch.load(path, map_location="cpu", weights_only=True)
    except (SafetensorError, RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"is truncated, or holds more than weights: {cause}", path) from None


def merge_adapter(weights: Weights, adapter: Weights) -> Weights:
    """Add each low-rank product, `<layer>.lora_B.weight @ <layer>.lora_A.weight`, to its layer."""
    merged = dict(weights)
    for key, down in adapter.items():
        if ".lora_A" in key:
            up, layer = adapter[key.replace("lora_A", "lora_B")], key.replace(".lora_A", "")
            merged[layer] = torch.addmm(merged[layer].float(), up.float(), down.float())
    return merged
