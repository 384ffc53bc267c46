"""Us and scispaCy, side by side: python -m benchmarks.speed compare DATA

Each system runs in a fresh process with all cores, and each measurement is on Docs that it has not seen.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer

from spacy_genbioel import Mention, load_vocabulary
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.sentences import shifted
from spacy_genbioel.corpora.writing import write_documents
from spacy_genbioel.evaluation.recall import is_gold
from spacy_genbioel.kb.normalize import normalize
from training.datasets import FILES, corpus, vocabulary_source

from .measuring import in_fresh_process, peak_megabytes, ready_docs, seconds
from .peer import build_indexes, load_scispacy

app = typer.Typer()
SENTENCES = 40
DOZEN = 12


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


@app.command(hidden=True)
def worker(launched: float, system: str, name: str, data: Path, kb: str) -> None:
    """`system` is scispacy, or a mode."""
    if system == "scispacy":
        nlp = load_scispacy(name)
    else:
        nlp = spacy.blank("en")
        mode, _, precision = system.partition("/")
        nlp.add_pipe("genbioel_linker", config={"kb": kb, "mode": mode, "precision": precision or "auto"})
        nlp.initialize()
    nlp(ready_docs(nlp, [Document("", "weak hearts", [Annotation(0, 11, "DISEASE", ("?",))])])[0][0])
    figures: dict[str, object] = {"first link, s": time.time() - launched}

    docs, gold = ready_docs(nlp, corpus(data, name, "test"))
    figures["nlp.pipe, mentions/s"] = len(gold) / seconds(lambda: list(nlp.pipe(docs)))
    figures["peak memory, MB"] = peak_megabytes()
    vocabulary = load_vocabulary(kb)
    answers = [(ent._.kb_ents if system == "scispacy" else ent._.kb_candidates) for doc in docs for ent in doc.ents]
    right = sum(bool(found) and is_gold(vocabulary, found[0][0], ids) for found, ids in zip(answers, gold, strict=True))
    figures["recall@1"] = 100 * right / len(gold)

    dev = corpus(data, name, "dev")
    sentences = ready_docs(nlp, three_mention_sentences(dev[: len(dev) // 2], kb))[0]
    figures["one sentence, ms"] = 1000 * seconds(lambda: list(map(nlp, sentences))) / len(sentences)
    docs, gold = ready_docs(nlp, dev[len(dev) // 2 :][:100])
    figures["nlp(doc), mentions/s"] = len(gold) / seconds(lambda: list(map(nlp, docs)))
    rest = dev[: len(dev) // 2][:120]
    batches = [ready_docs(nlp, rest[start : start + DOZEN])[0] for start in range(0, len(rest), DOZEN)]
    count = sum(len(doc.ents) for own in batches for doc in own)
    figures["by the dozen, mentions/s"] = count / seconds(lambda: [list(nlp.pipe(own)) for own in batches])
    if "train" in FILES[name]:
        texts = [gold.mention.text for one in corpus(data, name, "train")[:200] for gold in gold_mentions(one, 0)]
        component = nlp.pipeline[-1][1]
        link = (
            (lambda: component.candidate_generator(texts, 30))
            if system == "scispacy"
            else (lambda: component.linker.link(map(Mention, texts)))
        )
        figures["plain strings, mentions/s"] = len(texts) / seconds(link)
    print(json.dumps(figures))


@app.command(hidden=True)
def scispacy_command(data: Path) -> None:
    """What `genbioel link` does for a PubTator file, as a scispaCy user would script it."""
    nlp = load_scispacy("bc5cdr")
    for doc in nlp.pipe(ready_docs(nlp, all_abstracts(data))[0]):
        print([ent._.kb_ents for ent in doc.ents])


def all_abstracts(data: Path) -> list[Document]:
    return [document for name in ("bc5cdr", "ncbi") for split in FILES[name] for document in corpus(data, name, split)]


def command_line_seconds(data: Path) -> dict[str, float]:
    def timed(*arguments: object) -> float:
        return seconds(
            lambda: subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
        )

    with TemporaryDirectory() as scratch:
        abstracts, sentence = Path(scratch, "abstracts.pubtator"), Path(scratch, "sentence.txt")
        write_documents(all_abstracts(data), "pubtator", abstracts)
        sentence.write_text("Cisplatin caused kidney damage and hearing difficulties.")
        link = ("spacy_genbioel", "link", "--format", "jsonl")
        return {
            "genbioel link, one sentence, raw": timed(*link, sentence),
            "genbioel link, all abstracts, their spans": timed(*link, abstracts),
            "genbioel link, all abstracts, raw": timed(*link, abstracts, "--ignore-spans"),
            "scispaCy script, all abstracts, their spans": timed("benchmarks.speed", "scispacy-command", data),
        }


@app.command()
def compare(
    data: Path,
    system: list[str] | None = None,
    command_line: bool = True,
    output: Path = Path("runs/speed.json"),
) -> None:
    """A system is a mode, with a precision after a slash: hybrid, hybrid/fp32, lexical, generative."""
    build_indexes(data)
    results = {}
    for name in FILES:
        kb = vocabulary_source(data, name)
        subprocess.run(
            [sys.executable, "-m", "spacy_genbioel", "lookup", "x", "--kb", kb],
            check=True,
            stdout=subprocess.DEVNULL,
        )  # compile first
        results[name] = {
            one: in_fresh_process("benchmarks.speed", one, name, data, kb)
            for one in ("scispacy", *(system or ["hybrid"]))
        }
        print(f"\n{name:<28}" + "".join(f"{one:>22}" for one in results[name]))
        for figure, peer in results[name]["scispacy"].items():
            print(
                f"{figure:<28}"
                + "".join(f"{own[figure]:>13.1f} ({own[figure] / peer:5.2f}x)" for own in results[name].values()),
                flush=True,
            )
    output.write_text(json.dumps(results, indent=1))
    if command_line:
        print(f"\nWhole commands, in seconds; {len(all_abstracts(data))} abstracts")
        for command, duration in command_line_seconds(data).items():
            print(f"{command:<48}{duration:6.1f}")


if __name__ == "__main__":
    app()
