"""Raw text through each way in, at several sizes of text and vocabulary: python -m benchmarks.interfaces run DATA

The yardstick is spaCy's blank English pipeline, which only tokenises. Each way runs in a fresh process.
"""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer

import spacy_genbioel
from training.datasets import DATASETS

from .measuring import in_fresh_process, seconds

app = typer.Typer()
VOCABULARIES = {"Cell Ontology": "craft-cl", "HPO": "gsc", "MeSH": "bc5cdr", "NCBI Taxonomy": "linnaeus"}
YARDSTICK = "spaCy's tokenizer"

Way = Callable[[list[str]], object]


def _texts(data: Path, name: str, split: str) -> list[str]:
    return [document.text for document in DATASETS[name].documents(data, split)]


def _way(title: str, kb: str) -> Way:
    if title == "Linker.find":
        linker = spacy_genbioel.Linker.load(kb)
        linker.warm_up(finder=True)
        return linker.find
    nlp = spacy.blank("en") if title == YARDSTICK else spacy_genbioel.load(kb)
    nlp.initialize()
    return lambda texts: deque(map(nlp, texts) if title == "nlp(text)" else nlp.pipe(texts), maxlen=0)


@app.command(hidden=True)
def worker(launched: float, data: Path, name: str, title: str) -> None:
    way = _way(title, DATASETS[name].source(data))
    inputs = {
        "sentence": [text.partition(". ")[0] for text in _texts(data, "bc5cdr", "dev")[:200]],
        "abstract": _texts(data, "ncbi", "train")[:200],
        "article": _texts(data, "craft-cl", "dev"),
    }
    print(json.dumps({size: 1000 * seconds(lambda own=own: way(own)) / len(own) for size, own in inputs.items()}))


def _corpus_seconds(texts: list[str]) -> dict[str, float]:
    """With MeSH, and with each one's start-up."""
    from pyspark.sql import SparkSession

    from spacy_genbioel.spark import link_dataframe

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    with TemporaryDirectory() as scratch:
        pipeline, source = Path(scratch, "pipeline"), Path(scratch, "abstracts.jsonl")
        spacy_genbioel.load().to_disk(pipeline)
        source.write_text("".join(json.dumps({"id": str(row), "text": one}) + "\n" for row, one in enumerate(texts)))
        command = [sys.executable, "-m", "spacy_genbioel", "link", source, "--format", "jsonl"]
        times = {
            YARDSTICK: seconds(lambda: deque(spacy.blank("en").pipe(texts), maxlen=0)),
            "nlp.pipe": seconds(lambda: deque(spacy.load(pipeline).pipe(texts), maxlen=0)),
            "genbioel link": seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)),
        }
        with SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate() as spark:
            frame = spark.read.json(str(source)).repartition(os.cpu_count() or 1)
            return times | {"Spark, local": seconds(lambda: link_dataframe(frame, pipeline).count())}


@app.command()
def run(data: Path) -> None:
    def show(title: str, times: dict[str, float], peer: dict[str, float]) -> None:
        cells = (f"{size} {time:8.2f} ms ({time / peer[size]:4.1f}x)" for size, time in times.items())
        print(f"{title:30}", *cells, sep="  ", flush=True)

    peer = in_fresh_process("benchmarks.interfaces", data, "gsc", YARDSTICK)
    show(YARDSTICK, peer, peer)
    for vocabulary, name in VOCABULARIES.items():
        for title in ("nlp(text)", "nlp.pipe", "Linker.find"):
            show(f"{vocabulary}, {title}", in_fresh_process("benchmarks.interfaces", data, name, title), peer)
    texts = [
        text
        for name in ("bc5cdr", "ncbi", "nlm-gene")
        for split in ("train", "dev")
        for text in _texts(data, name, split)
    ]
    for title, duration in _corpus_seconds(texts).items():
        print(f"{len(texts):,} abstracts, {title:20}{duration:6.1f} s")


if __name__ == "__main__":
    app()
