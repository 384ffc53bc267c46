"""One training run on the `transformers` Trainer: from a starting model and examples to a model folder."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import Trainer, TrainingArguments, set_seed

from ..core.errors import InputError
from ..core.files import read_json
from ..core.hardware import Hardware
from ..core.output import check_folder, scratch_folder, writing_text
from ..generator.checkpoint import Checkpoint, merge_adapter
from ..generator.hub import is_hub_name
from ..kb import Vocabulary
from ..linking.model import KIND, Model
from .batches import BATCHES_PER_POOL, ExampleStream, collate
from .example import Source
from .model import prepare_model, trained_adapter, trained_weights
from .muon import Muon
from .settings import TrainSettings

_MOST_NAMES_FOR_TOKENS = 1_000_000
_RUN_RECORD = "run.json"


def starting_point(start: Checkpoint, settings: TrainSettings) -> Checkpoint:
    """The generator, with the changes that the settings ask for."""
    changes = {name: value for name, value in settings.model if value is not None}
    for stack in ("encoder_layers", "decoder_layers"):
        if start.spec.base and changes.get(stack, getattr(start.spec, stack)) != getattr(start.spec, stack):
            raise InputError(f"model.{stack}: an adapter's layers cannot change; start from {start.spec.base}")
    return replace(start, spec=start.spec.model_copy(update=changes))


def train(
    model: str | Path | None,
    sources: list[tuple[Source, float]],
    vocabulary: Vocabulary | None,
    settings: TrainSettings,
    output: Path,
    data: dict[str, Any],
    finish: Callable[[Model], Model] = lambda model: model,
) -> None:
    """Train for `settings.steps`, resuming from the checkpoints beside `output` if a run was cut short.

    Without a `vocabulary`, the softmax runs over every token. `data` describes the sources, for the record.
    `finish` may train the model's other parts.
    """
    check_folder(output, KIND, [model])
    present = Model.open(model)
    start = starting_point(present.checkpoint, settings)
    record: dict[str, Any] = {"start": _public_name(model), "data": data, "settings": settings.model_dump(mode="json")}
    record["settings"]["deepspeed"] = settings.deepspeed and settings.deepspeed.name
    work = output.resolve().with_name(f"{output.resolve().name}.checkpoints")
    arguments = _arguments(settings, work)
    with arguments.main_process_first(local=False):
        last_checkpoint = _last_checkpoint(work, record)

    set_seed(settings.seed)
    network = prepare_model(start, settings, _name_tokens(start, vocabulary), arguments.bf16)
    trainer = Trainer(
        network,
        arguments,
        data_collator=collate,
        train_dataset=ExampleStream(sources, start.codec, settings),
        optimizers=(_muon(network, settings, arguments.bf16) if settings.optimizer == "muon" else None, None),
    )
    trainer.train(resume_from_checkpoint=last_checkpoint)
    if not trainer.is_world_process_zero():
        return

    base = start.spec.base or (str(model) if model and is_hub_name(model) else None)
    spec = start.spec.model_copy(update={"base": base, "training": (*start.spec.training, record)})
    result = replace(start, spec=spec)
    with scratch_folder(work) as folder:
        if settings.weights != "adapter":
            result.save_whole(folder, trained_weights(network, start.base_weights()))
        elif base:
            result.save_adapter(folder, trained_adapter(network))
        else:  # a local base could move or change, so the result must not depend on it
            result.save_whole(folder, merge_adapter(start.base_weights(), trained_adapter(network)))
        finish(present.taught(data, checkpoint=Checkpoint.open(folder))).save(output)
    _remove_checkpoints(work)


def _name_tokens(checkpoint: Checkpoint, vocabulary: Vocabulary | None) -> torch.Tensor | None:
    """The tokens that a self-normalised model's softmax runs over: those of the names, or of a sample of them."""
    if checkpoint.spec.log_normalizer is None:
        return None
    if vocabulary is None:
        return torch.arange(checkpoint.config["vocab_size"])
    rows = range(0, len(vocabulary.names), len(vocabulary.names) // _MOST_NAMES_FOR_TOKENS + 1)
    return torch.tensor(
        sorted({token for row in rows for token in checkpoint.codec.encode_name(vocabulary.names[row])})
    )


def _public_name(model: str | Path | None) -> str:
    return "default" if model is None else str(model) if is_hub_name(model) else Path(model).resolve().name


def _arguments(settings: TrainSettings, work: Path) -> TrainingArguments:
    hardware = Hardware.choose(settings.device, settings.precision)
    parts = int(os.environ.get("WORLD_SIZE", 1)) * settings.accumulation_steps
    if settings.batch_size % parts:
        raise InputError(f"batch_size must be a multiple of processes times accumulation_steps, which is {parts}")
    arguments = TrainingArguments(
        output_dir=str(work),
        max_steps=settings.steps,
        per_device_train_batch_size=settings.batch_size // parts,
        gradient_accumulation_steps=settings.accumulation_steps,
        train_sampling_strategy="sequential",
        learning_rate=settings.learning_rate,
        warmup_steps=settings.warmup,
        weight_decay=settings.weight_decay,
        max_grad_norm=settings.max_grad_norm,
        bf16=hardware.precision != "fp32",
        use_cpu=hardware.device.type == "cpu",  # without it, CPU processes each train alone
        deepspeed=str(settings.deepspeed) if settings.deepspeed else None,
        ddp_find_unused_parameters=False,
        seed=settings.seed,
        save_steps=settings.save_steps,
        save_total_limit=2,
        logging_steps=max(1, settings.steps // 20),
        remove_unused_columns=False,
        dataloader_num_workers=settings.workers,
        dataloader_multiprocessing_context="fork" if settings.workers else None,  # so that they share the indexes
        # A worker must be a whole pool ahead, or the GPU would wait while it makes the next.
        dataloader_prefetch_factor=BATCHES_PER_POOL if settings.workers else None,
        dataloader_pin_memory=hardware.device.type == "cuda",
        disable_tqdm=False,
        report_to="none",
    )
    if arguments.n_gpu > 1:
        # DataParallel would cut each tensor of a batch by rows, and decoder rows refer to encoder rows by number.
        launch = f"torchrun --nproc-per-node {arguments.n_gpu} -m spacy_genbioel"
        print(f"Training on one GPU. To use them all, start this command with `{launch}`.", file=sys.stderr)
        arguments._n_gpu = 1  # as the Trainer does for a model that spans several
    return arguments


def _muon(network: torch.nn.Module, settings: TrainSettings, bf16: bool) -> torch.optim.Optimizer:
    trained = [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]
    matrices = [
        {"params": [weight for name, weight in trained if f".{stack}." in name], "lr": rate * settings.learning_rate}
        for stack, rate in (("decoder", 1), ("encoder", settings.encoder_rate))
    ]
    return Muon(matrices, settings.weight_decay, torch.bfloat16 if bf16 else torch.float32)


def _last_checkpoint(work: Path, record: dict[str, Any]) -> str | None:
    """The newest checkpoint that was written to its end, which its last file shows."""
    record_path = work / _RUN_RECORD
    if not record_path.exists():
        check_folder(work, None)
    work.mkdir(parents=True, exist_ok=True)
    work.chmod(0o700)  # a checkpoint has learnt the user's text
    whole = list(work.glob("checkpoint-*/trainer_state.json"))
    if not record_path.exists() or read_json(record_path) != record:
        if whole:
            raise InputError("holds a run with other settings or data; delete it, or choose another output", work)
        with writing_text(record_path) as stream:
            json.dump(record, stream, indent=1)
    return str(max(whole, key=lambda path: int(path.parent.name.split("-")[1])).parent) if whole else None


def _remove_checkpoints(work: Path) -> None:
    for folder in work.iterdir():
        if re.fullmatch(r"checkpoint-\d+", folder.name):
            shutil.rmtree(folder)
    (work / _RUN_RECORD).unlink()
    with suppress(OSError):  # the user has put something there
        work.rmdir()
