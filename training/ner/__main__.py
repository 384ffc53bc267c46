"""Train the shipped NER with `spacy train`: python -m training.ner DATA"""

import json
import random
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Formatter

import spacy
import typer
from spacy.cli.init_config import fill_config
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import compile_infix_regex, compile_suffix_regex, filter_spans

from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.generator.checkpoint import Checkpoint
from spacy_genbioel.kb import Concept, read_concepts

from ..datasets import DOID, clean_training_split, corpus
from ..mesh import plain_mesh
from .lexicon import add_lexicon, kind_of

ASSET = Path("spacy_genbioel/assets/ner")
SPACY_VERSIONS = ">=3.8.7,<3.9.0"
SWAPPED_COPIES = 3
# Abstracts have few short sentences about one patient, and few lay names.
CLAUSES = (
    "{who} had {a}{Disease}",
    "{who} has {a}{Disease}",
    "{who} was admitted with {a}{Disease}",
    "{who} denies {Disease}",
    "{who} suffered {a}{Disease} after {other}",
    "{who} takes {Chemical} for {Disease}",
    "History of {Disease} and {Disease}",
    "{who} developed {Disease} while on {Chemical}",
    "{who} was given {Chemical}",
    "{who} complains of {Disease}",
    "{who} had {a}{other}",
    "{who} has {a}{other}",
    "{who} was admitted for {a}{other}",
    "{who} asked about {other}",
)
PEOPLE = ("He", "She", "The patient", "Her father", "His mother", "A 54-year-old man", "The child")
CLAUSE_COUNT = 14_000


def blank_pipeline() -> Language:
    """Mentions end at every hyphen, slash and bracket: "lidocaine-induced", "5-FU/cisplatin"."""
    nlp = spacy.blank("en")
    nlp.tokenizer.infix_finditer = compile_infix_regex([*nlp.Defaults.infixes, r"[-/()\[\]+;:]"]).finditer
    nlp.tokenizer.suffix_search = compile_suffix_regex([*nlp.Defaults.suffixes, r"[-.]"]).search
    return nlp


def to_docs(nlp: Language, documents: Iterable[Document]) -> Iterator[Doc]:
    for document in documents:
        doc = nlp.make_doc(document.text)
        spans = [doc.char_span(note.start, note.end, note.label.upper()) for note in document.annotations]
        doc.ents = filter_spans([span for span in spans if span])
        yield doc


def sentences(document: Document) -> Iterator[Document]:
    starts = [0] + [gap.end() for gap in re.finditer(r"(?<=[a-z0-9)]{2}[.?]) (?=[A-Z])", document.text)]
    for start, end in zip(starts, [*starts[1:], len(document.text)], strict=True):
        inside = [note for note in document.annotations if start <= note.start and note.end <= end]
        moved = [Annotation(note.start - start, note.end - start, note.label) for note in inside]
        yield Document(document.id, document.text[start:end].rstrip(), moved)


def swap_mentions(sentence: Document, names: dict[str, list[str]], rng: random.Random) -> Document:
    """Put other names in place of about half the mentions."""
    text, notes, done = "", [], 0
    for note in sorted(sentence.annotations, key=lambda note: (note.start, -note.end)):
        if note.start >= done:
            mention = sentence.text[note.start : note.end]
            if rng.random() < 0.6 and not mention.isupper():
                mention = rng.choice(names[note.label])
                mention = mention if note.start else mention.capitalize()
            text += sentence.text[done : note.start]
            notes.append(Annotation(len(text), len(text) + len(mention), note.label))
            text, done = text + mention, note.end
    return Document(sentence.id, text + sentence.text[done:], notes)


def substitutes(concepts: list[Concept], documents: list[Document]) -> dict[str, list[str]]:
    """For each label, half distinct annotated mentions and half short MeSH names."""
    mentions, names = defaultdict(set), defaultdict(list)
    for document in documents:
        for note in document.annotations:
            label = "Chemical" if note.label == "Chemical" else "Disease"
            mentions[label].add(document.text[note.start : note.end])
    for concept in concepts:
        if re.fullmatch(r"D\d+", concept.id) and kind_of(concept) in ("disease", "chemical"):
            short = [name.lower() for name in concept.names if re.fullmatch(r"[A-Za-z']{4,}( [A-Za-z]+){,2}", name)]
            if kind_of(concept) == "chemical":
                short = [name for name in short[:1] if not name.endswith("s")]
            names[kind_of(concept).capitalize()] += short[:3]
    return {
        label: names[label] + sorted(mentions[label]) * (len(names[label]) // len(mentions[label]))
        for label in mentions
    }


def clinical_sentences(concepts: list[Concept], names: dict[str, list[str]], rng: random.Random) -> Iterator[Document]:
    """Short sentences around names, half of them names in everyday words."""
    everyday = {word for word in Checkpoint.open("facebook/bart-base").tokenizer.get_vocab() if word.startswith("Ġ")}
    plain = defaultdict(list)
    for concept in concepts:
        if re.fullmatch(r"D\d+", concept.id):
            kind = (
                "Disease" if kind_of(concept) == "disease" else "other" if set(concept.types) <= set("AEHIJLMN") else ""
            )
            plain[kind] += [
                name for name in map(str.lower, concept.names) if all(f"Ġ{word}" in everyday for word in name.split())
            ]
    for _ in range(CLAUSE_COUNT):
        sentence = Document("", "")
        for literal, slot, _, _ in Formatter().parse(
            rng.choice(CLAUSES) + rng.choice((".", ".", " last year.", ", and went home."))
        ):
            sentence.text += literal
            choices = {"who": PEOPLE, "a": ("", "a "), "other": plain["other"], None: ("",)}.get(slot)
            filler = rng.choice(choices or (plain[slot] if slot == "Disease" and rng.random() < 0.7 else names[slot]))
            if slot in names:
                sentence.annotations.append(Annotation(len(sentence.text), len(sentence.text) + len(filler), slot))
            sentence.text += filler
        yield sentence


def main(data: Path, work: Path = Path("runs/ner"), output: Path = ASSET) -> None:
    work.mkdir(parents=True, exist_ok=True)
    nlp, rng = blank_pipeline(), random.Random(0)
    concepts = [*plain_mesh(), *read_concepts(data / DOID)]
    add_lexicon(nlp, concepts)
    nlp.to_disk(work / "base")

    # NCBI-disease leaves chemicals unmarked, so it lends its mentions but not its sentences.
    abstracts = clean_training_split(data, "bc5cdr")
    names = substitutes(concepts, abstracts + clean_training_split(data, "ncbi"))
    plain = [sentence for abstract in abstracts for sentence in sentences(abstract)]
    swapped = [swap_mentions(one, names, rng) for one in plain * SWAPPED_COPIES if one.annotations]
    swapped += clinical_sentences(concepts, names, rng)
    DocBin(docs=to_docs(nlp, abstracts * 2 + plain * 2 + swapped)).to_disk(work / "train.spacy")
    DocBin(docs=to_docs(nlp, corpus(data, "bc5cdr", "dev"))).to_disk(work / "dev.spacy")

    fill_config(work / "config.cfg", Path(__file__).with_name("config.cfg"))
    paths = {"train": "train.spacy", "dev": "dev.spacy", "vectors": "base"}
    train(work / "config.cfg", work, overrides={f"paths.{key}": str(work / name) for key, name in paths.items()})
    shutil.copytree(work / "model-last", output, dirs_exist_ok=True)
    # Training leaves the corpus's words in the string table, and the model needs none of them.
    (output / "vocab" / "strings.json").write_text("[]")
    # spaCy writes its own release as the oldest, and warns on loading with any before it.
    meta = json.loads((output / "meta.json").read_text()) | {"spacy_version": SPACY_VERSIONS}
    (output / "meta.json").write_text(json.dumps(meta, indent=2))


if __name__ == "__main__":
    typer.run(main)
