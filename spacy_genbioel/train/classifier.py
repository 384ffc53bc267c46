"""Training the classifier of a fine-tuned model's annotated concepts."""

from random import Random

import torch
from torch.nn import functional

from ..core.progress import progress
from ..kb import Vocabulary
from ..ranking.classifier import SHARPNESS, Classifier, SentenceEncoder
from .mentions import MentionGroup
from .settings import ClassifierSettings

_BATCH = 96
_NAMES_PER_CONCEPT = 8
_CONCEPT_RATE = 1e-3
_WARMUP_STEPS = 20


def _batches(examples: list[tuple[str, int]], encoder: SentenceEncoder, epochs: int, rng: Random) -> list[list]:
    """Batches of like lengths, in random order."""
    lengths = {text: len(encoder.tokenizer.tokenize(text)) // 2 for text, _ in examples}
    batches = []
    for _ in range(epochs):
        ordered = sorted(rng.sample(examples, len(examples)), key=lambda example: lengths[example[0]])
        starts = range(0, len(ordered), _BATCH)
        batches += [ordered[start : start + _BATCH] for start in rng.sample(starts, len(starts))]
    return batches


def train_classifier(
    start: Classifier, kb: Vocabulary, groups: list[MentionGroup], settings: ClassifierSettings, seed: int
) -> Classifier:
    """Go on training `start`, in place. A concept that is new to it begins at the vector of its name."""
    encoder, known = start.encoder, dict(zip(map(kb.referred_to, start.references), start.concepts, strict=True))
    rows = sorted({row for row in known if row is not None} | {group.concept for group in groups})
    classes = {row: number for number, row in enumerate(rows)}
    names = [kb.names.texts(kb.names_of(row)[:_NAMES_PER_CONCEPT]) for row in rows]
    firsts = encoder.vectors([own[0] for own in names])
    concepts = torch.stack([known.get(row, first) for row, first in zip(rows, firsts, strict=True)]).requires_grad_()

    examples = [(name, number) for number, own in enumerate(names) for name in own]
    for group in groups:
        example = (group.wording, classes[group.concept])
        examples += [example] * round(len(group.occurrences) ** 0.3)
    batches = _batches(examples, encoder, settings.epochs, Random(seed))

    encoder.model.get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in encoder.model.parameters() if weight.requires_grad]
    parts = [{"params": weights, "lr": settings.learning_rate}, {"params": [concepts], "lr": _CONCEPT_RATE}]
    optimizer = torch.optim.AdamW(parts, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARMUP_STEPS, 1 - step / len(batches))
    )
    for batch in progress(batches, "Classifier", "steps"):
        texts, labels = zip(*batch, strict=True)
        logits = SHARPNESS * encoder(list(texts)) @ functional.normalize(concepts).T
        functional.cross_entropy(logits, torch.tensor(labels)).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return Classifier(encoder, list(map(kb.reference, rows)), functional.normalize(concepts.detach()), start.blend)
