"""The two things that users train: on a vocabulary alone, and on annotated text."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
import xxhash

from ..core.errors import InputError
from ..core.hardware import Hardware
from ..corpora.document import Document
from ..corpora.gold import gold_mentions
from ..kb import Vocabulary
from ..linking.building import Builder
from ..linking.corrections import Correction
from ..linking.linker import hardware_for
from ..linking.model import Model, Record
from ..linking.settings import LinkerSettings
from ..ranking.classifier import Classifier, SentenceEncoder
from .classifier import train_classifier
from .example import Source
from .mentions import MentionExamples, annotated_wordings, group_mentions, mine_wrong_names, without_turned_down
from .ranking import GoldDocuments, TrainingSet, fit_blend, fit_ranker, without_some_gold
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


def _with_word_vectors(model: Model, sets: list[list[str]], settings: TrainSettings, data: Record) -> Model:
    if not settings.word_vector_epochs:
        return model
    tuned = tune_word_vectors(model.word_vectors, sets, settings.word_vector_epochs, settings.seed)
    return model.taught(data, word_vectors=tuned)


def pretrain(kb: Vocabulary, output: Path, model: str | Path | None, settings: TrainSettings) -> None:
    """KB-guided pre-training."""
    settings = settings.model_copy(update={"steps": settings.steps_for(len(kb.synonyms))})
    examples = SynonymExamples(Model.open(model).indexes(kb), settings.synonyms, settings.seed)
    data = {"vocabulary": _vocabulary_record(kb)}

    def finish(trained: Model) -> Model:
        return _with_word_vectors(trained, synonym_sets(kb), settings, data)

    train(model, [(examples, 1)], kb, settings, output, data, finish)


def _hold_out(documents: GoldDocuments, seed: int) -> tuple[GoldDocuments, GoldDocuments]:
    if sum(map(len, documents)) < _ENOUGH_TO_HOLD_OUT:
        return documents, []
    documents = Random(seed).sample(documents, len(documents))
    count = int(_HELD_OUT_SHARE * len(documents))
    return documents[count:], documents[:count]


def _training_sets(kb: Vocabulary, model: Model, documents: GoldDocuments, device: str) -> list[TrainingSet]:
    hardware = hardware_for(model, LinkerSettings.of(device=device))
    # Mentions whose concept is gone teach the ranker when not to link.
    vocabularies = (kb, without_some_gold(kb, documents))
    return [TrainingSet(Builder.of(one, model, hardware), documents) for one in vocabularies]


def _with_ranker(model: Model, sets: list[TrainingSet], settings: TrainSettings, data: Record) -> Model:
    if settings.ranker == "fresh":
        return model.taught(data, afresh=True, ranker=fit_ranker(sets))
    if not model.ranker.calibrated:
        shipped = Model.open()
        for record in shipped.learnt_from["ranker"]:
            model = model.taught(record, ranker=shipped.ranker)
    return model.taught(data, ranker=fit_ranker(sets, model.ranker))


def _starting_classifier(model: Model, settings: TrainSettings, can_blend: bool) -> Classifier | None:
    """The model's own classifier, or an untrained one if the settings ask for it."""
    classifier = model.classifier
    if not classifier and settings.classifier.epochs:
        if not can_blend:
            needs = f'a dev corpus or {_ENOUGH_TO_HOLD_OUT:,} mentions, and a ranker other than "keep"'
            raise InputError(f"classifier: weighing it needs {needs}")
        classifier = Classifier(SentenceEncoder(settings.classifier.encoder), [], torch.empty(0))
    if classifier:
        classifier.encoder.place(Hardware.choose(settings.device, settings.precision))
    return classifier


def finetune(
    kb: Vocabulary,
    corpus: Sequence[Document],
    dev: Sequence[Document],
    output: Path,
    model: str | Path | None,
    settings: TrainSettings,
    files: Sequence[str] = (),
    dev_files: Sequence[str] = (),
    corrections: Iterable[Correction] = (),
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
    start = Model.open(model)
    classifier = _starting_classifier(start, settings, bool(held_out) and settings.ranker != "keep")
    usable, total = sum(len(group.occurrences) for group in groups), sum(map(len, training))
    print(
        f"Training on {usable:,} mentions; {total - usable:,} more have no id in the vocabulary",
        file=sys.stderr,
    )
    if wanted := settings.mentions.wrong_names:
        mine_wrong_names(kb, start, groups, wanted + _SPARE_WRONG_NAMES, settings.device)

    mentions, share = MentionExamples(groups, settings.mentions, settings.seed), settings.mentions.share
    sources: list[tuple[Source, float]] = [(mentions, share)]
    if share < 1:
        sources.append((SynonymExamples(start.indexes(kb), settings.synonyms, settings.seed), 1 - share))

    def finish(trained: Model) -> Model:
        trained = _with_word_vectors(trained, mention_sets(groups) + synonym_sets(kb), settings, data)
        priors = without_turned_down(trained.priors, corrections, kb).updated(annotated_wordings(groups))
        trained = trained.taught(data, priors=priors)
        if classifier and settings.classifier.epochs:
            tuned = train_classifier(classifier, kb, groups, settings.classifier, settings.seed)
            trained = trained.taught(data, classifier=tuned)
        if settings.ranker == "keep":
            return trained
        unseen = held_out or training
        sets = _training_sets(kb, trained if held_out else start, unseen, settings.device)
        trained = _with_ranker(trained, sets, settings, data | {"corpus": _corpus_record(unseen, dev_files or files)})
        if trained.classifier and held_out:
            blend = fit_blend(sets, trained.ranker, trained.classifier)
            trained = replace(trained, classifier=trained.classifier._replace(blend=blend))
        return trained

    settings = settings.model_copy(update={"steps": settings.steps_for(len(mentions) / share)})
    train(model, sources, kb, settings, output, data, finish)
