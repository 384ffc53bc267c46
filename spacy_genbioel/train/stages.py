"""The two things that users train: on a vocabulary alone, and on annotated text."""

import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
import xxhash

from ..core.errors import InputError
from ..core.hardware import Hardware
from ..corpora.document import Document
from ..corpora.gold import gold_mentions
from ..generator.checkpoint import DEFAULT_MODEL, Checkpoint
from ..kb import Vocabulary
from ..linking.classifier import Classifier, SentenceEncoder, copy_classifier
from ..linking.indexes import word_vectors_of
from ..linking.linker import Linker
from ..linking.precedents import Precedents
from ..linking.ranker import Ranker
from .classifier import train_classifier
from .example import Source
from .mentions import MentionExamples, annotated_wordings, group_mentions, mine_wrong_names
from .ranking import GoldDocuments, Lesson, fit_blend, fit_ranker, without_some_gold
from .run import train
from .settings import TrainSettings
from .synonyms import SynonymExamples
from .word_vectors import mention_sets, synonym_sets, tune_word_vectors

_ENOUGH_TO_HOLD_OUT = 2000
_HELD_OUT_SHARE = 0.1
_SPARE_WRONG_NAMES = 2


def _vocabulary_record(kb: Vocabulary) -> dict[str, Any]:
    return {key: kb.facts[key] for key in ("sources", "concepts", "synonyms", "fingerprint")}


def _corpus_record(documents: GoldDocuments, files: Sequence[str]) -> dict[str, Any]:
    digest = xxhash.xxh3_64()
    for document in documents:
        digest.update(repr([(gold.mention.text, gold.ids) for gold in document]).encode())
    return {"files": list(files), "mentions": sum(map(len, documents)), "fingerprint": digest.hexdigest()}


def _save_word_vectors(model: str | Path | None, sets: list[list[str]], settings: TrainSettings, folder: Path) -> None:
    vectors = word_vectors_of(Checkpoint.open(model))
    if settings.word_vector_epochs:
        vectors = tune_word_vectors(vectors, sets, settings.word_vector_epochs, settings.seed)
    vectors.save(folder)


def pretrain(kb: Vocabulary, output: Path, model: str | Path | None, settings: TrainSettings) -> None:
    """KB-guided pre-training."""
    settings = settings.model_copy(update={"steps": settings.steps_for(len(kb.synonyms))})
    examples = SynonymExamples(kb, settings.synonyms, settings.seed)

    def finish(folder: Path) -> None:
        _save_word_vectors(model, synonym_sets(kb), settings, folder)
        copy_classifier(Checkpoint.open(model).folder, folder)

    train(model, [(examples, 1)], kb, settings, output, {"vocabulary": _vocabulary_record(kb)}, finish)


def _hold_out(documents: GoldDocuments, seed: int) -> tuple[GoldDocuments, GoldDocuments]:
    if sum(map(len, documents)) < _ENOUGH_TO_HOLD_OUT:
        return documents, []
    documents = Random(seed).sample(documents, len(documents))
    count = int(_HELD_OUT_SHARE * len(documents))
    return documents[count:], documents[:count]


def _lessons(kb: Vocabulary, model: str | Path | None, documents: GoldDocuments, device: str) -> list[Lesson]:
    # Mentions whose concept is gone teach the ranker when not to link.
    return [Lesson(Linker.load(one, model, device=device), documents) for one in (kb, without_some_gold(kb, documents))]


def _fitted_ranker(lessons: list[Lesson], model: str | Path | None, settings: TrainSettings) -> Ranker:
    if settings.ranker == "fresh":
        return fit_ranker(lessons)
    present = Ranker.open(Checkpoint.open(model).folder)
    return fit_ranker(lessons, present if present.calibrated else Ranker.open(DEFAULT_MODEL))


def _starting_classifier(model: str | Path | None, settings: TrainSettings, can_blend: bool) -> Classifier | None:
    """The model's own classifier, or an untrained one if the settings ask for it."""
    hardware = Hardware.choose(settings.device, settings.precision)
    present = Classifier.open(Checkpoint.open(model).folder, hardware)
    if present or not settings.classifier.epochs:
        return present
    if not can_blend:
        needs = f'a dev corpus or {_ENOUGH_TO_HOLD_OUT:,} mentions, and a ranker other than "keep"'
        raise InputError(f"classifier: weighing it needs {needs}")
    return Classifier(SentenceEncoder(settings.classifier.encoder, hardware), [], torch.empty(0), None)


def finetune(
    kb: Vocabulary,
    corpus: Sequence[Document],
    dev: Sequence[Document],
    output: Path,
    model: str | Path | None,
    settings: TrainSettings,
    files: Sequence[str] = (),
) -> None:
    """Synonyms-aware fine-tuning, then a refit of the ranker.

    The ranker needs mentions that the generator has not learnt: `dev`, or else a tenth of a large corpus.
    A small corpus can spare none, so the ranker sees all of it through the starting generator.
    """
    training = [gold_mentions(document, split_composites=True) for document in corpus]
    held_out = [gold_mentions(document, split_composites=True) for document in dev]
    data = {"vocabulary": _vocabulary_record(kb), "corpus": _corpus_record(training, files)}
    if not held_out and settings.ranker != "keep":
        training, held_out = _hold_out(training, settings.seed)
    groups = group_mentions((gold for document in training for gold in document), kb)
    if not groups:
        raise InputError("none of the training mentions has an id that is in the vocabulary", ", ".join(files) or None)
    classifier = _starting_classifier(model, settings, bool(held_out) and settings.ranker != "keep")
    usable, total = sum(len(group.occurrences) for group in groups), sum(map(len, training))
    print(
        f"Training on {usable:,} mentions; {total - usable:,} more have no id in the vocabulary",
        file=sys.stderr,
    )
    if wanted := settings.mentions.wrong_names:
        count = wanted + _SPARE_WRONG_NAMES
        mine_wrong_names(Linker.load(kb, model, mode="generative", k=count + 1, device=settings.device), groups, count)

    mentions, share = MentionExamples(groups, settings.mentions, settings.seed), settings.mentions.share
    sources: list[tuple[Source, float]] = [(mentions, share)]
    if share < 1:
        sources.append((SynonymExamples(kb, settings.synonyms, settings.seed), 1 - share))

    def finish(folder: Path) -> None:
        _save_word_vectors(model, mention_sets(groups) + synonym_sets(kb), settings, folder)
        Precedents.open(folder).updated(annotated_wordings(groups)).save(folder)
        trained = classifier
        if trained and settings.classifier.epochs:
            trained = train_classifier(trained, kb, groups, settings.classifier, settings.seed)
        if settings.ranker != "keep":
            lessons = _lessons(kb, folder if held_out else model, held_out or training, settings.device)
            ranker = _fitted_ranker(lessons, model, settings)
            ranker.save(folder)
            if trained and held_out:
                trained = trained._replace(blend=fit_blend(lessons, ranker, trained))
        if trained:
            trained.save(folder)

    settings = settings.model_copy(update={"steps": settings.steps_for(len(mentions) / share)})
    train(model, sources, kb, settings, output, data, finish)
