"""What the benchmarks share: ready Docs, clocks, and workers in fresh processes."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_genbioel.corpora.docbin import to_doc
from spacy_genbioel.corpora.document import Annotation, Document


def ready_docs(nlp: Language, documents: list[Document]) -> tuple[list[Doc], list[tuple[str, ...]]]:
    """Docs whose entities are the gold spans, and each entity's gold ids.

    scispaCy links only `doc.ents`, so spans that overlap go into further copies of their Doc.
    """
    docs, gold = [], []
    for document in documents:
        layers: list[list[Annotation]] = []
        for note in sorted(document.linked(), key=lambda note: (note.start, -note.end)):
            layer = next((layer for layer in layers if layer[-1].end <= note.start), None)
            layers.append([note]) if layer is None else layer.append(note)
        for layer in layers:
            spans = [Annotation(note.start, note.end, note.label.upper()) for note in layer]
            docs.append(to_doc(nlp, Document(document.id, document.text, spans)))
            gold += [note.ids for note in layer]
    return docs, gold


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or a short measurement may pay for the garbage of loading
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes() -> int:
    """The most resident memory that this process has had, mapped files included. Linux only."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) // 1024


def in_fresh_process(module: str, *arguments: object) -> dict[str, Any]:
    """Run a module's worker, which gets the time it was launched at, and prints JSON as its last line."""
    command = [sys.executable, "-m", module, "worker", str(time.time()), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1])
