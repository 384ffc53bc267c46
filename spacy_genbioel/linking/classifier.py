"""A fine-tuned model's optional second opinion: a sentence encoder that tells its annotated concepts apart."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional

from ..core.arrays import best_per_group, locate
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from ..core.hardware import Hardware, has_bf16
from ..generator.checkpoint import read_weights
from ..generator.hub import find_model, is_hub_name
from ..kb import Vocabulary
from .candidates import first_per_concept
from .features import Pairs
from .ranker import Scorer, log_odds

FORMAT_VERSION = 1
FOLDER, MANIFEST, CONCEPT_VECTORS = "classifier", "classifier.json", "concepts.safetensors"
BLEND_FEATURES = ["ranker", "ranker_gap", "is_annotated", "annotated_cosine", "annotated_lift"]
SHARPNESS = 20  # of the softmax over cosines
_MOST_TOKENS = 32
_BATCH = 128
_PROPOSED = 3


class SentenceEncoder:
    """The mean of a `transformers` encoder's last states."""

    def __init__(self, source: str | Path, hardware: Hardware) -> None:
        from transformers import AutoModel, AutoTokenizer

        if not is_hub_name(source):
            source = find_model(source)
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(source)
            model = AutoModel.from_pretrained(source, dtype=torch.float32, attn_implementation="eager")
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(f"cannot be loaded as an encoder: {str(error).splitlines()[0]}", source) from None
        self.model = model.to(hardware.device)
        self.hardware = hardware

    def __call__(self, texts: list[str]) -> Tensor:
        device = self.hardware.device
        batch = self.tokenizer(texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        is_half = self.hardware.precision != "fp32" and has_bf16(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=is_half):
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
    blend: Scorer | None  # weighs it against the ranker

    @classmethod
    def open(cls, model_folder: Path, hardware: Hardware) -> Self | None:
        folder = model_folder / FOLDER
        if not folder.exists():
            return None
        stored: dict[str, Any] = read_versioned_json(folder / MANIFEST, FORMAT_VERSION)
        concepts = read_weights(folder / CONCEPT_VECTORS)["vectors"]
        return cls(SentenceEncoder(folder, hardware), stored["references"], concepts, Scorer.from_json(stored["blend"]))

    def save(self, model_folder: Path) -> None:
        assert self.blend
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


def copy_classifier(model_folder: Path, target: Path) -> None:
    if (model_folder / FOLDER).exists():
        shutil.copytree(model_folder / FOLDER, target / FOLDER)


class SecondOpinion:
    """A classifier bound to a vocabulary."""

    def __init__(self, classifier: Classifier, kb: Vocabulary) -> None:
        self.classifier = classifier
        self._kb = kb
        rows = {row: number for number, row in enumerate(map(kb.referred_to, classifier.references)) if row is not None}
        self._rows = np.array(sorted(rows), np.int64)
        self._classes = np.array([rows[row] for row in sorted(rows)], np.int64)

    @property
    def applies(self) -> bool:
        """Whether the vocabulary has any of the classifier's concepts."""
        return len(self._rows) > 0

    def pairs(self, texts: list[str], owners: np.ndarray, synonyms: np.ndarray, scores: np.ndarray) -> Pairs:
        """The ranker's scored rows and the classifier's own favourites, with `BLEND_FEATURES`."""
        kb, (encoder, references, concepts, _) = self._kb, self.classifier
        vectors, proposed, normalizers = encoder.vectors(texts), [], []
        for block in vectors.split(_BATCH):
            logits = SHARPNESS * block @ concepts.T
            normalizers.append(logits.logsumexp(1).numpy())
            proposed.append(logits[:, self._classes].topk(min(_PROPOSED, len(self._rows))).indices.numpy())
        favourites = self._rows[np.concatenate(proposed)]
        owners = np.concatenate([owners, np.arange(len(texts)).repeat(favourites.shape[1])])
        synonyms = np.concatenate([synonyms, kb.first_synonym[favourites.ravel()]])
        scores = np.concatenate([scores, np.zeros(favourites.size)])
        kept = first_per_concept(kb, owners, synonyms)
        kept = kept[best_per_group(owners[kept], scores[kept], len(kept))]
        owners, synonyms, scores = owners[kept], synonyms[kept], scores[kept]

        places, is_annotated = locate(self._rows, kb.synonym_concepts[synonyms])
        cosines = np.einsum("ij,ij->i", vectors.numpy()[owners], concepts.numpy()[self._classes[places]])
        lift = SHARPNESS * cosines - np.concatenate(normalizers)[owners] + np.log(len(references))  # over a blind guess
        columns = {
            "ranker": log_odds(scores),
            "is_annotated": is_annotated,
            "annotated_cosine": is_annotated * cosines,
            "annotated_lift": is_annotated * np.maximum(lift, 0),
        }
        return Pairs(owners, synonyms, columns)
