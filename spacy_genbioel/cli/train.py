"""`genbioel pretrain` and `genbioel finetune`."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from . import options
from .faults import Faults
lazy from ..core.output import check_folder
lazy from ..kb import load_vocabulary
lazy from ..train import stages
lazy from ..train.reviewed import read_training_data
lazy from ..train.settings import TrainSettings, read_settings

Output = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
Config = Annotated[Path | None, Option(help="A TOML file of training settings.")]
MaxSteps = Annotated[int | None, Option(help="Train for this many steps.")]
Seed = Annotated[int | None, Option(help="The same seed gives the same model.")]
# The deepspeed launcher passes this to each process, which reads the same from its environment.
LocalRank = Annotated[int | None, Option("--local_rank", hidden=True)]


def _settings(config: Path | None, max_steps: int | None, seed: int | None) -> TrainSettings:
    overrides: dict[str, Any] = {} if max_steps is None else {"steps": max_steps, "max_epochs": 0}
    return read_settings(config, **overrides | ({} if seed is None else {"seed": seed}))


def _check_output(output: Path, reads: list[str | Path | None]) -> None:
    check_folder(output, "model", reads)


def pretrain(
    kb: options.Kb,
    output: Output,
    model: options.Model = None,
    config: Config = None,
    max_steps: MaxSteps = None,
    seed: Seed = None,
    local_rank: LocalRank = None,
) -> None:
    """Teach the model a vocabulary, from its synonyms and definitions alone. Run it again to resume."""
    settings = _settings(config, max_steps, seed)
    _check_output(output, [*options.files_loaded(kb, model), config])

    stages.pretrain(load_vocabulary(kb), output, model, settings)
    echo(f"Done. Use it with --model {output}")


def finetune(
    kb: options.Kb,
    train: Annotated[
        list[Path], Option(help="Annotated text or a reviewed file, or a folder of them. Can be repeated.")
    ],
    output: Output,
    dev: Annotated[list[Path] | None, Option(help="Other annotated text, to fit the ranker on.")] = None,
    model: options.Model = None,
    config: Config = None,
    max_steps: MaxSteps = None,
    seed: Seed = None,
    input_format: options.InputFormat = None,
    spans_key: options.SpansKey = None,
    local_rank: LocalRank = None,
) -> None:
    """Train the model on annotated mentions, and refit its ranker. Run it again to resume."""
    settings = _settings(config, max_steps, seed)
    _check_output(output, [*options.files_loaded(kb, model), config, *train, *(dev or ())])
    faults, vocabulary = Faults(), load_vocabulary(kb)
    with options.plain_warnings():
        corpus, held_out, corrections = read_training_data(
            train, dev or [], vocabulary, input_format, spans_key, faults
        )

    files, dev_files = ([path.name for path in paths] for paths in (train, dev or []))
    stages.finetune(vocabulary, corpus, held_out, output, model, settings, files, dev_files, corrections)
    echo(f"Done. Use it with --model {output}")
    if os.environ.get("RANK", "0") == "0":  # a launcher would stop the process that saves, if another failed first
        faults.exit_if_any("the model learnt from the rest")
