"""A fine-tuned model's optional second opinion: a sentence encoder that tells its annotated concepts apart."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional
lazy from transformers import AutoModel, AutoTokenizer

from ..core.arrays import locate
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from ..core.hardware import Hardware, has_bf16
from ..generator.checkpoint import read_weights
from ..generator.hub import find_model, is_hub_name, revision_of
from ..kb import Vocabulary
from ..table import Candidates, Queries
from .scorer import Scorer, log_odds

FORMAT_VERSION = 1
FOLDER, MANIFEST, CONCEPT_VECTORS = "classifier", "classifier.json", "concepts.safetensors"
RANKER_ALONE = Scorer.linear(
    {"ranker": 1, "ranker_gap": 0, "is_annotated": 0, "annotated_cosine": 0, "annotated_lift": 0}
)
SHARPNESS = 20  # of the softmax over cosines
_MOST_TOKENS = 32
_BATCH = 128
_PROPOSED = 3


class SentenceEncoder:
    """The mean of a `transformers` encoder's last states. It is loaded when it is first used."""

    def __init__(self, source: str | Path) -> None:
        self._source = source if is_hub_name(source) else find_model(source)
        self._is_half = False

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        try:
            revision = revision_of(self._source)
            model = AutoModel.from_pretrained(
                self._source, revision=revision, dtype=torch.float32, attn_implementation="eager"
            )
            return AutoTokenizer.from_pretrained(self._source, revision=revision), model
        except Exception as error:  # each of its files has a parser with errors of its own
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot be loaded as an encoder: {cause}", self._source) from None

    @property
    def tokenizer(self) -> Any:
        return self._loaded[0]

    @property
    def model(self) -> Any:
        return self._loaded[1]

    def place(self, hardware: Hardware) -> None:
        self.model.to(hardware.device)
        self._is_half = hardware.precision != "fp32" and has_bf16(hardware.device)

    def __call__(self, texts: list[str]) -> Tensor:
        device = self.model.device
        batch = self.tokenizer(texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        with torch.autocast(device.type, torch.bfloat16, enabled=self._is_half):
            states = self.model(**batch.to(device)).last_hidden_state
        return functional.normalize((states.float() * batch["attention_mask"][..., None]).sum(1)).cpu()

    @torch.no_grad()
    def vectors(self, texts: list[str]) -> Tensor:
        order = torch.tensor(list(map(len, texts))).argsort(stable=True)
        return torch.cat([self([texts[row] for row in rows.tolist()]) for rows in order.split(_BATCH)])[order.argsort()]


class Classifier(NamedTuple):
    encoder: SentenceEncoder
    references: list[str]
    concepts: Tensor  # a unit vector for each reference
    blend: Scorer = RANKER_ALONE  # weighs it against the ranker

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        folder = model_folder / FOLDER
        stored = read_versioned_json(folder / MANIFEST, FORMAT_VERSION)
        try:
            references, blend = list(stored["references"]), Scorer.from_json(stored["blend"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"is not a classifier: {error}", folder / MANIFEST) from None
        concepts = read_weights(folder / CONCEPT_VECTORS).get("vectors", torch.zeros(0))
        if len(concepts) != len(references) or not torch.allclose(concepts.norm(dim=-1), torch.ones(1), atol=1e-3):
            raise InputError("is damaged: it lacks a unit vector for each concept", folder / CONCEPT_VECTORS)
        return cls(SentenceEncoder(folder), references, concepts, blend)

    def save(self, model_folder: Path) -> None:
        folder = model_folder / FOLDER
        self.encoder.model.save_pretrained(folder)
        self.encoder.tokenizer.save_pretrained(folder)
        (folder / CONCEPT_VECTORS).write_bytes(save({"vectors": self.concepts}))
        for weights in folder.glob("model*.safetensors"):  # which are written readable by their owner alone
            shutil.copymode(folder / CONCEPT_VECTORS, weights)
        write_json(
            folder / MANIFEST,
            {"format_version": FORMAT_VERSION, "references": self.references, "blend": self.blend.to_json()},
        )


class Classify:
    """A stage: adds the classifier's favourites to the ranker's rows, and the columns that its blend reads."""

    def __init__(self, classifier: Classifier, kb: Vocabulary) -> None:
        self._classifier = classifier
        rows = {row: number for number, row in enumerate(map(kb.referred_to, classifier.references)) if row is not None}
        self._rows = np.array(sorted(rows), np.int64)
        self._classes = np.array([rows[row] for row in sorted(rows)], np.int64)

    @property
    def applies(self) -> bool:
        """Whether the vocabulary has any of the classifier's concepts."""
        return len(self._rows) > 0

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        kb, (encoder, references, concepts, _) = queries.kb, self._classifier
        vectors, proposed, normalizers = encoder.vectors(queries.names), [], []
        for block in vectors.split(_BATCH):
            logits = SHARPNESS * block @ concepts.T
            normalizers.append(logits.logsumexp(1).numpy())
            proposed.append(logits[:, self._classes].topk(min(_PROPOSED, len(self._rows))).indices.numpy())
        favourites = self._rows[np.concatenate(proposed)]
        own = Candidates.of(
            kb, np.arange(len(queries)).repeat(favourites.shape[1]), kb.first_synonym[favourites.ravel()]
        )
        table = Candidates.joined([candidates, own]).first_per_concept().best()

        places, is_annotated = locate(self._rows, table.concept)
        cosines = np.einsum("ij,ij->i", vectors.numpy()[table.query], concepts.numpy()[self._classes[places]])
        # How much likelier the concept is than a blind guess.
        lift = SHARPNESS * cosines - np.concatenate(normalizers)[table.query] + np.log(len(references))
        return table.with_columns(
            ranker=log_odds(table.score),
            is_annotated=is_annotated,
            annotated_cosine=is_annotated * cosines,
            annotated_lift=is_annotated * np.maximum(lift, 0),
        )
