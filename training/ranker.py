"""Fit the default model's ranker: python -m training.ranker DATA MODEL"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import typer

from spacy_genbioel import Concept, Linker, Vocabulary, load_vocabulary
from spacy_genbioel.corpora.gold import gold_mentions, mentions_as_names
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.kb import ReadOptions, read_concepts
from spacy_genbioel.kb.merge import enrich
from spacy_genbioel.train.ranking import GoldDocuments, Lesson, fit_ranker, without_some_gold

from .datasets import DOID, askapatient_file, askapatient_vocabulary, corpus

# A vocabulary, mentions to link to it, and how much they count.
Material = tuple[Vocabulary, GoldDocuments, float]


def unlabelled(documents: GoldDocuments) -> GoldDocuments:
    return [[gold._replace(mention=gold.mention._replace(label="")) for gold in own] for own in documents]


def with_shared_names(mesh: Vocabulary, documents: GoldDocuments, rng: Random) -> tuple[Vocabulary, GoldDocuments]:
    """Cut some mentions down to their last word, and make it a name of their concept and of up to two rivals.

    MeSH has too few shared names for the ranker to learn from them alone.
    """
    mentioned = {gold.ids[0] for own in documents for gold in own if gold.ids[0] in mesh}
    by_word = defaultdict(list)
    for concept_id in sorted(mentioned):
        for word in {name.lower().split()[-1] for name in mesh[concept_id].names if " " in name and "," not in name}:
            by_word[word].append(concept_id)
    owners = {word: rng.sample(ids, min(3, len(ids))) for word, ids in sorted(by_word.items())}
    shortened = []
    for own in documents:
        shortened.append([])
        for gold in own:
            *dropped, word = gold.mention.text.lower().split()
            if dropped and not gold.mention.short_form and gold.ids[0] in owners.get(word, ()):
                left = gold.mention.left + " ".join([*dropped, ""]) * (rng.random() < 0.5)
                shortened[-1].append(gold._replace(mention=gold.mention._replace(text=word, left=left)))
    extras = [Concept(concept_id, (word,)) for word, ids in owners.items() for concept_id in ids]
    return load_vocabulary(enrich([mesh[concept_id] for concept_id in sorted(mentioned)], extras)), shortened


def with_misleading_names(shared: Vocabulary, documents: GoldDocuments) -> Vocabulary:
    """Move each of those last words to a new concept of another type, as "cold" belongs to Cold Temperature."""
    words = {gold.mention.text for own in documents for gold in own}
    concepts = [
        replace(one, names=tuple(name for name in one.names if name.lower() not in words) or ("?",)) for one in shared
    ]
    return load_vocabulary(
        concepts + [Concept(word, (f"{word} process", word), types=("G",)) for word in sorted(words)]
    )


def material(data: Path) -> Iterator[tuple[str, Material]]:
    rng, mesh = Random(0), load_vocabulary("mesh")
    abstracts = [gold_mentions(document) for name in ("bc5cdr", "ncbi") for document in corpus(data, name, "dev")]
    # NCBI-disease's OMIM concepts are often in MeSH under another id, so their right answer is unknown.
    abstracts = [[gold for gold in own if not any("OMIM" in one for one in gold.ids)] for own in abstracts]
    yield "abstracts", (mesh, abstracts, 1)
    yield (
        "abstracts, concepts removed",
        (without_some_gold(mesh, abstracts, 0.25), unlabelled(abstracts), 0.6),
    )
    doid = load_vocabulary(read_concepts(data / DOID, ReadOptions(codes_of="MESH")))
    diseases = [[gold for gold in own if any(one in doid for one in gold.ids)] for own in abstracts]
    yield "abstracts, other names", (doid, unlabelled(diseases), 0.6)
    shared, shortened = with_shared_names(mesh, abstracts, rng)
    yield "shared names", (shared, shortened, 1)
    yield "misleading names", (with_misleading_names(shared, shortened), shortened, 1)

    phrases = read_corpus([askapatient_file(data, 0, "train")])
    rng.shuffle(phrases)
    named, rest = phrases[:4000], phrases[4000:]
    distinct = [
        gold_mentions(one) for one in {(one.text.lower(), one.annotations[0].ids): one for one in rest}.values()
    ]
    concepts = askapatient_vocabulary(data)
    unseen = load_vocabulary(concepts)
    yield "unseen vocabulary", (unseen, distinct[:2200], 0.6)
    yield "unseen vocabulary, concepts removed", (without_some_gold(unseen, distinct), distinct[2200:], 0.4)
    with_mentions = load_vocabulary(enrich(concepts, mentions_as_names(named)))
    yield "mentions as names", (with_mentions, [gold_mentions(one) for one in rest[:3000]], 0.3)


def lesson(model: str | Path | None, kb: Vocabulary, documents: GoldDocuments, weight: float) -> Lesson:
    linker = Linker.load(kb, model)
    # Too few exact names are everyday words to learn from, so any word of up to eight letters stands in.
    linker.method.sorter.is_everyday_word = lambda word: word.isalpha() and len(word) <= 8
    return Lesson(linker, documents, weight)


def main(data: Path, model: Path) -> None:
    fit_ranker([lesson(model, *one) for _, one in material(data)]).save(model)


if __name__ == "__main__":
    typer.run(main)
