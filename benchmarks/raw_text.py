"""Raw text to concepts, beside a dictionary: python -m benchmarks.raw_text accuracy|speed|clinic ..."""

import json
import time
from collections.abc import Callable
from pathlib import Path

import spacy
import typer
from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans

import spacy_genbioel
from spacy_genbioel import Linker, Vocabulary
from spacy_genbioel.evaluation.raw_text import Found, score_raw_text
from spacy_genbioel.finding.labels import MESH_LABELS
from spacy_genbioel.pipeline.recognition import SHIPPED_NAME
from training.datasets import DATASETS, HPO

from .fasthpocr import load_annotator
from .measuring import in_fresh_process, peak_megabytes, seconds

app = typer.Typer()
PHENOTYPES = ["HP:0000118"]
INHERITANCE = "HP:0000005"
# What each corpus marks. These files of GSC+ have none of its modes of inheritance.
SETTINGS = {
    "gsc": {"under": PHENOTYPES},
    "bc8": {"under": PHENOTYPES},
    "bc5cdr": {"labels": MESH_LABELS},
}
NESTED = {"gsc"}
SETS = [*SETTINGS, *(name for name in DATASETS if name.startswith("craft")), "nlm-gene", "linnaeus"]

System = Callable[[list[str]], list[list[Found]]]


def _settings(name: str) -> dict:
    return {"types": DATASETS[name].types, **SETTINGS.get(name, {})}


def finder(data: Path, name: str, mode: str, nested: bool, **settings: object) -> System:
    linker = Linker.load(DATASETS[name].source(data), mode=mode, **_settings(name) | settings)
    return lambda texts: [[(one.start, one.end, one.link.ids) for one in own] for own in linker.find(texts, nested)]


def pipeline(data: Path, name: str, one_at_a_time: bool = False, **options: str) -> System:
    nlp = spacy_genbioel.load(DATASETS[name].source(data), under=SETTINGS[name].get("under"), **options)

    def run(texts: list[str]) -> list[list[Found]]:
        docs = map(nlp, texts) if one_at_a_time else nlp.pipe(texts)
        return [[(ent.start_char, ent.end_char, ent._.kb_ids) for ent in doc.ents] for doc in docs]

    return run


def fasthpocr(data: Path) -> System:
    annotate = load_annotator(data / HPO, PHENOTYPES).annotate
    return lambda texts: [
        [(one.getStartOffset(), one.getEndOffset(), [one.getHPOUri()]) for one in annotate(text)] for text in texts
    ]


def phrase_matcher(kb: Vocabulary) -> System:
    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for concept in kb:
        matcher.add(concept.id, list(nlp.tokenizer.pipe(concept.names)))
    return lambda texts: [
        [(one.start_char, one.end_char, [one.label_]) for one in filter_spans(matcher(doc, as_spans=True))]
        for doc in nlp.pipe(texts)
    ]


@app.command()
def accuracy(data: Path, split: str = "test", only: list[str] | None = None) -> None:
    print(f"{'':32}{'concepts: P':>12}{'R':>6}{'F1':>6}{'spans: F1':>11}")
    for name in only or SETS:
        documents, kb = DATASETS[name].documents(data, split), DATASETS[name].kb(data)
        systems = {mode: finder(data, name, mode, name in NESTED) for mode in ("hybrid", "lexical")}
        if name == "gsc":
            systems["with inheritance"] = finder(data, name, "hybrid", True, under=[*PHENOTYPES, INHERITANCE])
        if DATASETS[name].vocabulary == HPO:
            systems["FastHPOCR"] = fasthpocr(data)
        elif name == "bc5cdr":
            systems["NER and linker"] = pipeline(data, name, ner=SHIPPED_NAME)
        elif name.startswith("craft"):
            systems["PhraseMatcher"] = phrase_matcher(kb)
        for title, system in systems.items():
            concepts, spans, *_ = score_raw_text(kb, documents, system([one.text for one in documents]))
            figures = (concepts.precision, concepts.recall, concepts.f1, spans.f1)
            print(
                f"{name:13}{title:19}" + "{:12.1f}{:6.1f}{:6.1f}{:11.1f}".format(*(100 * one for one in figures)),
                flush=True,
            )


@app.command()
def clinic(data: Path, notes: Path) -> None:
    """The patients' present phenotypes, in notes whose `gold` gives each finding's `kb_id` and `assertion`."""
    nlp, right, found, wanted, others = spacy_genbioel.load(data / HPO, under=PHENOTYPES), 0, 0, 0, 0
    for note in map(json.loads, notes.read_text(encoding="utf-8").splitlines()):
        own = {one for ent in nlp(note["text"]).ents if ent._.assertion == "present" for one in ent._.kb_ids}
        gold = {one["kb_id"] for one in note["gold"] if one["assertion"] == "present"}
        not_theirs = {one["kb_id"] for one in note["gold"] if one["assertion"] in ("absent", "family")} - gold
        right, found, wanted = right + len(own & gold), found + len(own), wanted + len(gold)
        others += len(own & not_theirs)
    print(f"precision {100 * right / found:.1f}, recall {100 * right / wanted:.1f}; absent or relatives': {others}")


TIMED: dict[str, dict[str, Callable[[Path], System]]] = {
    "gsc": {
        "FastHPOCR": fasthpocr,
        "nlp.pipe": lambda data: pipeline(data, "gsc"),
        "nlp(text)": lambda data: pipeline(data, "gsc", one_at_a_time=True),
        "Linker.find": lambda data: finder(data, "gsc", "hybrid", True),
        "Linker.find, lexical": lambda data: finder(data, "gsc", "lexical", True),
    },
    "bc5cdr": {
        "NER and linker": lambda data: pipeline(data, "bc5cdr", ner=SHIPPED_NAME),
        "nlp.pipe": lambda data: pipeline(data, "bc5cdr"),
        "nlp(text)": lambda data: pipeline(data, "bc5cdr", one_at_a_time=True),
        "Linker.find, lexical": lambda data: finder(data, "bc5cdr", "lexical", False),
    },
}


@app.command(hidden=True)
def worker(launched: float, data: Path, name: str, title: str) -> None:
    system = TIMED[name][title](data)
    system([one.text for one in DATASETS[name].documents(data, "dev")[:20]])
    figures = {"start-up, s": time.time() - launched}
    own = [one.text for one in DATASETS[name].documents(data, "test")]
    others = [(other, split) for other in ("ncbi", "bc5cdr", "nlm-gene") for split in ("train", "dev") if other != name]
    more = [one.text for other, split in others for one in DATASETS[other].documents(data, split)]
    for column, texts in (("test split", own), (f"{len(more)} more", more)):
        figures[f"{column}, abstracts/s"] = len(texts) / seconds(lambda texts=texts: system(texts))
    print(json.dumps(figures | {"peak memory, MB": peak_megabytes()}))


@app.command()
def speed(data: Path) -> None:
    """Each system in a fresh process, on text that it has not seen. The first of each group is the peer."""
    for name, systems in TIMED.items():
        results = {title: in_fresh_process("benchmarks.raw_text", data, name, title) for title in systems}
        peer = next(iter(results.values()))
        print(f"\n{name:22}" + "".join(f"{figure:>26}" for figure in peer))
        for title, own in results.items():
            print(
                f"{title:22}" + "".join(f"{own[figure]:18.1f} ({own[figure] / peer[figure]:4.2f}x)" for figure in peer),
                flush=True,
            )


if __name__ == "__main__":
    app()
