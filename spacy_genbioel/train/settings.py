"""The settings of a training run. A config file is TOML with the same names."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..core.errors import InputError, describe_invalid
from ..core.files import read_text
from ..generator.format import InputFormat

Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SynonymSettings(_Section):
    """How examples are made from the vocabulary. The paper has `in_context` 1 and the others 0."""

    nearest: Share = 0.5  # the mention is the target's nearest other synonym, not a random one
    reworded: Share = 0.35  # the mention is a generated rewording of the target
    in_context: Share = 0.1  # the mention stands in a template's clause
    least_nearness: Share = 0  # a synonym that is less like the target is no mention of it
    wrong_names: int = Field(default=0, ge=0, le=16)  # other concepts' near names to train against, per example


class MentionSettings(_Section):
    """How examples are made from annotated text. The paper has `in_context` 1, and no balancing."""

    # The rest of each batch comes from the vocabulary, so that it is not forgotten.
    share: float = Field(default=0.4, gt=0, le=1)
    target: Literal["tfidf", "shortest", "sampled"] = "tfidf"
    in_context: Share = 0.3
    balanced: bool = True  # repeated mentions and exact names count for less
    wrong_names: int = Field(default=0, ge=0, le=16)  # the model's own wrong answers to train against, per mention


class ClassifierSettings(_Section):
    """A sentence encoder that `finetune` trains to tell the annotated concepts apart, and hybrid mode consults."""

    epochs: int = Field(default=0, ge=0)
    encoder: str = "sentence-transformers/all-mpnet-base-v2"  # unless the starting model has a classifier
    learning_rate: float = Field(default=7e-5, gt=0)


class ModelSettings(_Section):
    """Changes to the starting model. What is not set stays as that model has it."""

    encoder_layers: tuple[int, ...] | None = None
    decoder_layers: tuple[int, ...] | None = None
    input_format: InputFormat | None = None
    log_normalizer: float | None = None
    length_penalty: Share | None = None


class TrainSettings(_Section):
    steps: int = Field(2500, ge=1)
    max_epochs: float = Field(6, ge=0)  # ends a run on little data before `steps`; 0 never does
    batch_size: int = Field(64, ge=1)  # over all processes and accumulation steps
    accumulation_steps: int = Field(1, ge=1)
    weights: Literal["adapter", "layers", "all"] = "adapter"  # "layers" is the adapter's matrices, at full rank
    rank: int = Field(64, ge=1)  # of a new adapter
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = Field(1e-3, gt=0)
    encoder_rate: float = Field(1, gt=0)  # Muon's rate for the encoder, as a multiple of that
    warmup: float = Field(0.05, ge=0)  # steps, or below 1 a share of them
    weight_decay: float = Field(0.01, ge=0)
    max_grad_norm: float = Field(1.0, ge=0)
    sampled_tokens: int = Field(0, ge=0)  # estimate a self-normalised softmax from this many tokens; 0 takes all
    label_smoothing: Share = 0.0
    preference_weight: float = Field(2, ge=0)  # of the loss against wrong names
    unrelated_names: Share = 0.0  # of the examples, which get another's name to train against
    dropout: Share = 0.0
    attention_dropout: Share = 0.0
    seed: int = 0
    workers: int = Field(0, ge=0)  # processes that make the examples, for a GPU; the order depends on their number
    save_steps: int = Field(100, ge=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    deepspeed: Path | None = None  # a DeepSpeed JSON file, relative to the config file
    word_vector_epochs: float = Field(20, ge=0)
    ranker: Literal["refit", "fresh", "keep"] = "refit"  # "fresh" does not start from the present one
    model: ModelSettings = ModelSettings()
    synonyms: SynonymSettings = SynonymSettings()
    mentions: MentionSettings = MentionSettings()
    classifier: ClassifierSettings = ClassifierSettings()

    @model_validator(mode="after")
    def _check_optimizer(self) -> Self:
        if self.optimizer == "muon" and (self.deepspeed or self.weights == "all"):
            raise ValueError('DeepSpeed and weights = "all" need optimizer = "adamw" and a learning_rate for it')
        return self

    def steps_for(self, examples: float) -> int:
        """The length of a run in which one epoch takes `examples`."""
        if not self.max_epochs:
            return self.steps
        return min(self.steps, max(20, round(self.max_epochs * examples / self.batch_size)))


def read_settings(path: Path | None = None, **overrides: Any) -> TrainSettings:
    """A config file's settings. `overrides` win, and a dict among them changes a section's named keys."""
    try:
        values = tomllib.loads(read_text(path)) if path else {}
        if path and "deepspeed" in values:
            values["deepspeed"] = path.parent / values["deepspeed"]
        for name, value in overrides.items():
            values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
        return TrainSettings(**values)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"invalid TOML: {error}", path) from None
    except ValidationError as error:
        raise InputError(describe_invalid(error), path) from None
