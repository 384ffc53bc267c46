"""Us and scispaCy, side by side: python -m benchmarks.speed compare DATA PYTHON

PYTHON is the interpreter of an environment that has scispaCy.
Each system runs in a fresh process with all cores, and each measurement is on Docs that it has not seen.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import spacy
import typer
from spacy.tokens import DocBin

from spacy_genbioel import load_vocabulary
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.sentences import shifted
from spacy_genbioel.corpora.writing import write_documents
from spacy_genbioel.evaluation.recall import is_gold
from spacy_genbioel.kb.normalize import normalize
from training.datasets import FILES, corpus, vocabulary_source

from .measuring import in_fresh_process, seconds
from .ready_docs import ready_docs
from .workload import measure

app = typer.Typer()
SENTENCES = 40
DOZEN = 12
INDEXES = Path("runs/scispacy")


def three_mention_sentences(documents: list[Document], kb: str) -> list[Document]:
    """Sentences with three distinct mentions, none of them a name of the vocabulary."""
    texts = list(dict.fromkeys(gold.mention.text.lower() for one in documents for gold in gold_mentions(one, 0)))
    exact = set(load_vocabulary(kb).exact_names(list(map(normalize, texts)))[0].tolist())
    inexact = [text for place, text in enumerate(texts) if place not in exact]
    sentences = []
    for start in range(0, min(3 * SENTENCES, len(inexact) - 2), 3):
        sentence = Document("sentence", "The patient had")
        for mention, after in zip(inexact[start : start + 3], (",", " and", "."), strict=True):
            sentence.annotations.append(shifted(Annotation(0, len(mention), "ENTITY", ("?",)), len(sentence.text) + 1))
            sentence.text += f" {mention}{after}"
        sentences.append(sentence)
    return sentences


def write_docs(documents: list[Document], path: Path) -> list[tuple[str, ...]]:
    """Returns each span's gold ids."""
    docs, gold = ready_docs(spacy.blank("en"), documents)
    DocBin(docs=docs).to_disk(path)
    return gold


def write_workload(data: Path, name: str, folder: Path) -> list[tuple[str, ...]]:
    """Returns the gold ids of the test split's spans."""
    dev = corpus(data, name, "dev")
    first, second = dev[: len(dev) // 2], dev[len(dev) // 2 :]
    write_docs([Document("", "weak hearts", [Annotation(0, 11, "DISEASE", ("?",))])], folder / "first.spacy")
    write_docs(three_mention_sentences(first, vocabulary_source(data, name)), folder / "sentences.spacy")
    write_docs(second[:100], folder / "single.spacy")
    for start in range(0, len(first[:120]), DOZEN):
        write_docs(first[start : start + DOZEN], folder / f"dozen-{start:03}.spacy")
    train = corpus(data, name, "train")[:200] if "train" in FILES[name] else []
    texts = [gold.mention.text for one in train for gold in gold_mentions(one, 0)]
    (folder / "strings.json").write_text(json.dumps(texts))
    return write_docs(corpus(data, name, "test"), folder / "test.spacy")


def _apart(python: str) -> list[str]:
    """A Python that sees only `benchmarks` of this repository. spaCy would load our entry points from its root."""
    folder = INDEXES.resolve() / "code"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "benchmarks").unlink(missing_ok=True)
    (folder / "benchmarks").symlink_to(Path(__file__).parent)
    return ["env", f"PYTHONPATH={folder}", python, "-P"]


@app.command()
def index(data: Path, python: str) -> None:
    """Have scispaCy index the vocabularies, unless it has."""
    for name in reversed(FILES):
        if not ((folder := INDEXES / name) / "nmslib_index.bin").exists():
            folder.mkdir(parents=True, exist_ok=True)
            records = (
                {"concept_id": one.id, "canonical_name": one.names[0], "aliases": one.names[1:], "types": one.types}
                for one in load_vocabulary(vocabulary_source(data, name))
            )
            (folder / "kb.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
            subprocess.run([*_apart(python), "-m", "benchmarks.peer", "index", folder], check=True)


@app.command(hidden=True)
def worker(launched: float, system: str, kb: str, workload: Path) -> None:
    nlp, config = spacy.blank("en"), dict(zip(("mode", "precision", "device"), system.split("/"), strict=False))
    linker = nlp.add_pipe("genbioel_linker", config={"kb": kb, **config}).linker
    nlp.initialize()
    measure(nlp, workload, launched, linker.link, lambda span: span._.kb_candidates)


def all_abstracts(data: Path) -> list[Document]:
    return [document for name in ("bc5cdr", "ncbi") for split in FILES[name] for document in corpus(data, name, split)]


def command_line_seconds(data: Path, python: str | None) -> dict[str, float]:
    def timed(*arguments: object, python: Sequence[str] = (sys.executable,)) -> float:
        command = [*python, "-m", *map(str, arguments)]
        return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))

    with TemporaryDirectory() as scratch:
        abstracts, sentence = Path(scratch, "abstracts.pubtator"), Path(scratch, "sentence.txt")
        write_documents(all_abstracts(data), "pubtator", abstracts)
        sentence.write_text("Cisplatin caused kidney damage and hearing difficulties.")
        link = ("spacy_genbioel", "link", "--format", "jsonl")
        times = {
            "genbioel link, one sentence, raw": timed(*link, sentence),
            "genbioel link, all abstracts, their spans": timed(*link, abstracts),
            "genbioel link, all abstracts, raw": timed(*link, abstracts, "--ignore-spans"),
        }
        if python:
            write_docs(all_abstracts(data), docs := Path(scratch, "abstracts.spacy"))
            peer = timed("benchmarks.peer", "script", INDEXES / "bc5cdr", docs, python=_apart(python))
            times["scispaCy script, all abstracts, their spans"] = peer
        return times


def measured(data: Path, name: str, systems: list[str], python: str | None, rounds: int) -> dict[str, dict[str, float]]:
    """Each figure's median. The systems take turns, since a shared machine's speed drifts."""
    kb, runs = vocabulary_source(data, name), defaultdict(list)
    compile_first = [sys.executable, "-m", "spacy_genbioel", "lookup", "x", "--kb", kb]
    subprocess.run(compile_first, check=True, stdout=subprocess.DEVNULL)
    with TemporaryDirectory() as workload:
        gold, vocabulary = write_workload(data, name, Path(workload)), load_vocabulary(kb)
        for _ in range(rounds):
            if python:
                peer = in_fresh_process("benchmarks.peer", INDEXES / name, workload, python=_apart(python))
                runs["scispacy"].append(peer)
            for one in systems:
                runs[one].append(in_fresh_process("benchmarks.speed", one, kb, workload))
    for figures in chain(*runs.values()):
        pairs = zip(figures.pop("answers"), gold, strict=True)
        figures["recall@1"] = 100 * sum(bool(one) and is_gold(vocabulary, one, ids) for one, ids in pairs) / len(gold)
    return {system: {figure: median(one[figure] for one in own) for figure in own[0]} for system, own in runs.items()}


@app.command()
def compare(
    data: Path,
    python: Annotated[str | None, typer.Argument(help="Without it, the first system is the peer.")] = None,
    system: list[str] | None = None,
    rounds: int = 5,
    command_line: bool = True,
    output: Path = Path("runs/speed.json"),
) -> None:
    """A system is a mode, then perhaps a precision and a device: lexical, hybrid/fp32, hybrid/auto/cuda."""
    if python:
        index(data, python)
    results = {}
    for name in FILES:
        results[name] = figures = measured(data, name, system or ["hybrid"], python, rounds)
        print(f"\n{name:<28}" + "".join(f"{one:>22}" for one in figures))
        for figure, peer in next(iter(figures.values())).items():
            cells = (f"{own[figure]:>13.1f} ({own[figure] / peer:5.2f}x)" for own in figures.values())
            print(f"{figure:<28}" + "".join(cells), flush=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(results, indent=1))
    if command_line:
        print(f"\nWhole commands, in seconds; {len(all_abstracts(data))} abstracts")
        for command, duration in command_line_seconds(data, python).items():
            print(f"{command:<48}{duration:6.1f}")


if __name__ == "__main__":
    app()
