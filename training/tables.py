"""One command for each table of the GenBioEL paper: python -m training.tables --help

A model that is already trained is not trained again, and one that was cut short resumes. Where a benchmark has a
`-final.toml`, the model for the test split trains on with it, on the train and dev splits together.
"""

import gc
import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from spacy_genbioel import Linker, Vocabulary, load_vocabulary
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.evaluation.protocols import Protocol, link_corpus
from spacy_genbioel.evaluation.report import over_runs, report
from spacy_genbioel.generator.checkpoint import Checkpoint
from spacy_genbioel.kb import ReadOptions
from spacy_genbioel.kb.building import build_vocabulary
from spacy_genbioel.train import stages
from spacy_genbioel.train.run import starting_point
from spacy_genbioel.train.settings import read_settings

from .benchmark_tasks import load_task, medic, ncbi_splits
from .datasets import HPO, corpus

CONFIGS = Path(__file__).with_name("configs")
MODES = ("generative", "hybrid")
Size = Literal["laptop", "paper"]
Split = Literal["dev", "test"]
Start = Annotated[str | None, typer.Option(help="The model to start from: a folder or a hub name.")]

app = typer.Typer()


def measure(
    kb: Vocabulary,
    model: str | Path | None,
    mode: str,
    documents: list[Document],
    protocol: Protocol = "paper",
    training: list[Document] | None = None,
) -> dict[str, Any]:
    return report(link_corpus(Linker.load(kb, model, mode=mode), documents, protocol), kb, training or [])


def show(name: str, figures: dict[str, Any]) -> None:
    deviation = f" ± {100 * figures['recall_at_1_std']:.1f}" if figures.get("recall_at_1_std") else ""
    print(
        f"{name:<52} recall@1 {100 * figures['recall_at_1']:.1f}{deviation}  "
        f"recall@5 {100 * figures['recall_at_5']:.1f}",
        flush=True,
    )


@app.command()
def pretrain(umls: Path, work: Path = Path("runs"), start: str = "facebook/bart-large") -> None:
    """The paper's KB-guided pre-training, on UMLS's st21pv subset. Launch it with torchrun."""
    kb = build_vocabulary([umls], ReadOptions(languages=("ENG",), semantic_types=("st21pv",)))
    stages.pretrain(kb, work / "paper/pretrained", start, read_settings(CONFIGS / "paper/pretrain.toml"))


@app.command()
def check(data: Path, start: str = "facebook/bart-large-cnn", work: Path = Path("runs")) -> None:
    """Two small steps of each paper-size stage on a model of BART-large's shape, in one process."""
    small = {"steps": 2, "batch_size": 2, "accumulation_steps": 1, "deepspeed": None}
    kb, (train, dev, _) = medic(data, []), ncbi_splits(data, work)
    pretrained, finetuned = work / "check/pretrained", work / "check/finetuned"
    stages.pretrain(kb, pretrained, start, read_settings(CONFIGS / "paper/pretrain.toml", **small))
    gc.collect()  # the first stage's weights and optimizer are 6 GB
    stages.finetune(kb, train, [], finetuned, pretrained, read_settings(CONFIGS / "paper/ncbi.toml", **small))
    show("after four steps", measure(kb, finetuned, "generative", dev[:2]))


@app.command()
def results(
    data: Path,
    size: Size = "laptop",
    benchmark: list[str] | None = None,
    fold: Annotated[list[int] | None, typer.Option(help="AskAPatient's folds; all ten by default.")] = None,
    start: Start = None,
    umls: Path | None = None,
    split: Split = "test",
    work: Path = Path("runs"),
) -> None:
    """The main table, and the table of sub-populations."""
    is_paper = size == "paper"
    start = start or (str(work / "paper/pretrained") if is_paper else None)
    for name in benchmark or ["ncbi", "bc5cdr", "askapatient", *["cometa"] * is_paper]:
        reports: dict[str, list[dict[str, Any]]] = {mode: [] for mode in MODES[: 1 if is_paper else 2]}
        for number in (fold or range(10)) if name == "askapatient" else [0]:
            task = load_task(name, data, work, number, umls)
            kb, documents = (task.test_kb, task.test) if split == "test" else (task.kb, task.dev)
            for seed in range(3 if is_paper else 1):
                model = work / size / f"{name}-fold{number}-seed{seed}"
                if not model.exists():
                    # The shipped ranker learnt fold 0's train split, which has most of the other folds' test phrases.
                    unseen = {"ranker": "fresh"} if number and not is_paper else {}
                    settings = read_settings(CONFIGS / size / f"{name}.toml", seed=seed, **unseen)
                    stages.finetune(task.kb, task.train, task.dev, model, start, settings, [name])
                if split == "test" and (config := CONFIGS / size / f"{name}-final.toml").exists():
                    model, first = model.with_name(f"{model.name}-final"), model
                    if not model.exists():
                        settings = read_settings(config, seed=seed + 100)
                        stages.finetune(kb, task.train + task.dev, [], model, first, settings, [name])
                for mode, own in reports.items():
                    own.append(measure(kb, model, mode, documents, training=task.train))
                    show(f"{model.name}, {mode}", own[-1])
        for mode, own in reports.items():
            show(f"{name}, {mode}, {len(own)} runs", over_runs(own))
            for population in own[0]["subpopulations"]:
                if groups := [group for one in own if (group := one["subpopulations"][population])["mentions"]]:
                    show(f"  {population} ({sum(group['mentions'] for group in groups)})", over_runs(groups))
            (work / size / f"{name}-{mode}-{split}.json").write_text(json.dumps(over_runs(own), indent=1))


@app.command()
def ablations(
    data: Path,
    size: Size = "laptop",
    pretrained: Annotated[str, typer.Option(help="A KB-pre-trained model.")] = "runs/pretrained",
    other_start: Annotated[list[str] | None, typer.Option(help="Any other checkpoint, such as GENRE.")] = None,
    work: Path = Path("runs"),
) -> None:
    """The ablation tables, on NCBI-disease's dev split, with MEDIC's own names."""
    train, dev, _ = ncbi_splits(data, work)
    config = CONFIGS / ("laptop/ablation.toml" if size == "laptop" else "paper/ncbi.toml")
    bart = "facebook/bart-base" if size == "laptop" else "facebook/bart-large"
    full = medic(data, [])

    def run(name: str, kb: Vocabulary = full, start: str = bart, **overrides: Any) -> Path:
        model = work / size / f"ablation-{name.replace(' ', '-').replace('/', '-')}"
        if not model.exists():
            stages.finetune(kb, train, [], model, start, read_settings(config, **overrides), ["ncbi"])
        show(name, measure(kb, model, "generative", dev))
        return model

    def as_it_is(start: str) -> dict[str, Any]:
        return {"model": {"input_format": Checkpoint.open(start).spec.input_format}}

    baseline = run("baseline")
    show(
        "shared names left to one concept",
        measure(medic(data, [], shared_names="paper"), baseline, "generative", dev),
    )
    for rule in ("shortest", "sampled"):
        run(f"target {rule}", mentions={"target": rule})
        run(f"trie {rule}", medic(data, [], names=rule))
    form = starting_point(Checkpoint.open(bart), read_settings(config)).spec.input_format
    run("no prompt", model={"input_format": form.model_copy(update={"prompt": False})})
    for start in (pretrained, *(other_start or ())):
        run(f"start {Path(start).name}", start=start, **as_it_is(start))
    for start in (bart, pretrained):
        show(f"{Path(start).name}, not fine-tuned", measure(full, start, "generative", dev))


@app.command()
def adaptation(data: Path, split: Split = "test", work: Path = Path("runs")) -> None:
    """What a user gains with default settings: HPO, then GSC+'s 173 dev mentions."""
    kb, settings = load_vocabulary(data / HPO), read_settings()
    pretrained, finetuned = work / "hpo/pretrained", work / "hpo/finetuned"
    if not pretrained.exists():
        stages.pretrain(kb, pretrained, None, settings)
    if split == "test" and not finetuned.exists():
        stages.finetune(kb, corpus(data, "gsc", "dev"), [], finetuned, pretrained, settings, ["GSC+ dev"])
    for model in (None, pretrained, *[finetuned] * (split == "test")):
        for mode in MODES:
            show(
                f"{model.name if model else 'default'}, {mode}",
                measure(kb, model, mode, corpus(data, "gsc", split), "strict"),
            )


if __name__ == "__main__":
    app()
