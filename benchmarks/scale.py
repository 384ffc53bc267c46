"""A vocabulary of UMLS's size, and ten times the documents: python -m benchmarks.scale run DATA"""

import json
import os
import subprocess
import sys
import time
from collections import deque
from itertools import cycle, islice
from pathlib import Path
from random import Random

import psutil
import spacy
import typer
from spacy.language import Language

from spacy_genbioel import Linker, load_vocabulary
from spacy_genbioel.evaluation.recall import is_gold
from training.datasets import HPO, corpus

from .measuring import in_fresh_process, peak_megabytes, seconds
from .ready_docs import ready_docs

app = typer.Typer()


def write_large_vocabulary(path: Path, concepts: int, names: int) -> None:
    """All of MeSH, then concepts whose names join the start of one real name to the end of another.

    Each of those has one earlier concept as its parent.
    """
    rng, mesh = Random(0), load_vocabulary("mesh")
    pool = [words for name in mesh.synonyms if 2 <= len(words := name.replace("|", " ").split()) <= 8]
    per_concept = (names - len(mesh.synonyms)) / (concepts - len(mesh))
    with path.open("w", encoding="utf-8") as stream:
        for concept in mesh:
            record = {"concept_id": concept.id, "aliases": concept.names, "types": concept.types}
            stream.write(json.dumps(record | {"parents": concept.parents}) + "\n")
        for number in range(concepts - len(mesh)):
            start, count = rng.choice(pool)[:-1], int(per_concept + rng.random())
            aliases = [" ".join(start + rng.choice(pool)[1:]) for _ in range(count)]
            earlier = rng.randrange(-len(mesh), number)
            parent = f"X{earlier}" if earlier >= 0 else mesh.ids[len(mesh) + earlier]
            record = {"concept_id": f"X{number}", "aliases": aliases, "types": [rng.choice("ABCDEG")]}
            stream.write(json.dumps(record | {"parents": [parent]}) + "\n")


def linking_pipeline(kb: str) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("genbioel_linker", config={"kb": kb}).linker.link(["weak hearts"])
    return nlp


@app.command(hidden=True)
def worker(launched: float, data: Path, kb: str, task: str) -> None:
    nlp = linking_pipeline(kb)
    figures: dict[str, float] = {"first link, s": time.time() - launched}
    if task != "start":
        docs, gold = ready_docs(nlp, corpus(data, "bc5cdr", "test"))
    if task == "link":
        figures["mentions/s"] = len(gold) / seconds(lambda: list(nlp.pipe(docs)))
        found, vocabulary = [ent._.kb_candidates for doc in docs for ent in doc.ents], load_vocabulary(kb)
        figures["recall@1"] = (
            100 * sum(is_gold(vocabulary, one[0].id, ids) for one, ids in zip(found, gold, strict=True)) / len(gold)
        )
    elif task.isdecimal():
        # Each batch is the same 500 abstracts. Nothing is remembered between batches, so each costs the same.
        copies = (doc.copy() for doc in islice(cycle(docs), int(task)))
        figures["seconds"] = seconds(lambda: deque(nlp.pipe(copies, batch_size=len(docs)), maxlen=0))
    elif task == "processes":
        stream = nlp.pipe(docs, n_process=2, batch_size=50)
        deque(islice(stream, len(docs) - 1), maxlen=0)
        maps = [
            area
            for child in psutil.Process().children(recursive=True)
            for area in child.memory_maps()
            if area.path.endswith(".npy")
        ]
        figures["workers' vocabulary pages, MB"] = sum(area.rss for area in maps) / 2**20
        figures["of which copied, MB"] = sum(area.anonymous for area in maps) / 2**20
        deque(stream, maxlen=0)
    print(json.dumps(figures | {"peak memory, MB": peak_megabytes()}))


def show(title: str, figures: dict[str, float]) -> None:
    print(f"{title}: " + "; ".join(f"{name} {value:.1f}" for name, value in figures.items()), flush=True)


@app.command()
def run(data: Path, work: Path = Path("runs/scale"), concepts: int = 3_000_000, names: int = 7_000_000) -> None:
    work.mkdir(parents=True, exist_ok=True)
    source, large = work / "large.jsonl", work / "large"
    if not source.exists():
        write_large_vocabulary(source, concepts, names)
    if not large.exists():
        start = time.perf_counter()
        build = subprocess.Popen([sys.executable, "-m", "spacy_genbioel", "kb", "build", source, "-o", large])
        usage = os.wait4(build.pid, 0)[2]
        times = {"seconds": time.perf_counter() - start, "CPU seconds": usage.ru_utime + usage.ru_stime}
        show("compile", times | {"peak memory, MB": usage.ru_maxrss / 1024})
    for kb in ("mesh", data / HPO):
        Linker.load(kb)  # compile first
    show("HPO", in_fresh_process("benchmarks.scale", data, data / HPO, "start"))
    for title, kb, task in (
        ("MeSH", "mesh", "link"),
        ("large", large, "link"),
        ("MeSH, 500 abstracts", "mesh", "500"),
        ("MeSH, 5,000 abstracts", "mesh", "5000"),
        ("large, n_process=2", large, "processes"),
    ):
        show(title, in_fresh_process("benchmarks.scale", data, kb, task))


if __name__ == "__main__":
    app()
