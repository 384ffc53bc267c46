"""Fit the default model's ranker: python -m training.ranker DATA MODEL [--without NAME]

`--without craft-uberon` leaves out every training set whose title has that name, to measure a vocabulary that the
ranker has not seen.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import typer

from spacy_genbioel import Concept, Vocabulary, load_vocabulary
from spacy_genbioel.corpora.gold import gold_mentions, mentions_as_names
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.kb import ReadOptions, read_concepts
from spacy_genbioel.kb.merge import enrich
from spacy_genbioel.linking.building import Builder
from spacy_genbioel.linking.linker import hardware_for
from spacy_genbioel.linking.model import Model
from spacy_genbioel.linking.settings import LinkerSettings
from spacy_genbioel.mentions.short_forms import is_short_form
from spacy_genbioel.train.ranking import GoldDocuments, TrainingSet, fit_ranker, without_some_gold
from spacy_genbioel.train.wording import Rewording, reshaped

from . import made_mentions as made
from .datasets import DATASETS, DOID, askapatient_file, askapatient_vocabulary
from .made_look_alikes import look_alikes, made_up, with_look_alikes
from .made_short_forms import in_capitals, swapped, undefined, with_short_forms
from .mentions import CRAFT, learnt_documents, ranker_documents
from .vocabularies import PARTS, TITLES, compiled, is_held_out, whole_part
from .word_vectors import english_words

DATA = {
    "vocabularies": [*TITLES, "AskAPatient"],
    "corpora": [
        "BC5CDR dev",
        "NCBI-disease dev",
        "CRAFT's and Linnaeus's dev and the last third of their train",
        "NLM-Gene train and dev",
        "AskAPatient fold 0 train",
    ],
}
CONTEXT_CHARS = 144
# Of the pre-ranker's best score. Outside it, the default generator mended no more links on dev than it spoilt.
GENERATOR_BAND = {
    "hopeless": 0.45,
    "search_below": 0.35,
    "sure": 0.6,
    "shared_sure": 0.7,
    "clear_lead": 1000,
    "scored_concepts": 3,
    "least_share": 0.3,
    "composites": False,
}
_ICD = "ontologies/icd10cm.jsonl.xz"
_FINDINGS = ("MeSH diseases", "Disease Ontology", "MONDO", "SYMP")
_WITH_INHERITED_NAMES = (*_FINDINGS, "Uberon", "Cell Ontology", "Gene Ontology")
_LOOK_ALIKE_WEIGHT = 0.6
_LOOK_ALIKE_LISTS = {
    "MeSH chemicals": (10, 10, 20, 20, 40, 80, 160, 640),
    "MeSH diseases": (20, 120),
    "MeSH body and mind": (20, 120),
}
_TINY_LISTS = 24
_UNSPECIFIED = re.compile(r",? (?:unspecified|not elsewhere classified|of unspecified).*|^(?:Other and u|U)nspecified ")

# A title, a vocabulary, mentions to link to it, how much they count, and perhaps the vocabulary with nothing removed.
Material = tuple[str, Vocabulary, GoldDocuments, float] | tuple[str, Vocabulary, GoldDocuments, float, Vocabulary]


def _gold(data: Path, name: str) -> GoldDocuments:
    return [gold_mentions(document, CONTEXT_CHARS) for document in ranker_documents(data, name)]


def _within(kb: Vocabulary, documents: GoldDocuments) -> GoldDocuments:
    """A retired id's concept is often there under another, so the right answer to its mentions is unknown."""
    return [[gold for gold in own if all(one in kb for one in gold.ids)] for own in documents]


def articles(data: Path, work: Path) -> Iterator[Material]:
    for name in CRAFT:
        kb = DATASETS[name].kb(data)
        documents = _within(kb, _gold(data, name))
        yield name, kb, made.half_labelled(documents), 1
        title = f"{name}, concepts removed"
        reduced = compiled(work, title, lambda kb=kb, own=documents: without_some_gold(kb, own, 0.25))
        yield title, reduced, made.half_labelled(documents), 0.3, kb
        if name in ("craft-cl", "craft-uberon", "craft-mondo"):
            yield f"{name}, prose", kb, made.prose(_gold(data, name), kb, 700, Random(name)), 0.4
    # A gene that is not in the vocabulary is mostly of a species that it lacks.
    genes = _gold(data, "nlm-gene")
    yield "nlm-gene", DATASETS["nlm-gene"].kb(data), genes, 0.3
    kb = DATASETS["linnaeus"].kb(data)
    yield "linnaeus", kb, _within(kb, _gold(data, "linnaeus")), 1.5
    diseases, doid = (
        [[gold._replace(ids=(made.NOTHING,)) for gold in own] for own in genes],
        load_vocabulary(data / DOID),
    )
    yield "nlm-gene, among diseases", doid, made.changed(diseases[::3], label="GENE"), 0.3
    yield "nlm-gene, among diseases, no labels", doid, made.changed(diseases[1::6], label=""), 0.2


def abstracts(data: Path, work: Path, rng: Random) -> Iterator[Material]:
    mesh = load_vocabulary("mesh")
    documents = _within(mesh, _gold(data, "bc5cdr") + _gold(data, "ncbi"))
    plain, mentioned = made.changed(documents, label=""), {one for own in documents for gold in own for one in gold.ids}
    # Each set has spans with and without labels, or a label would tell whether a concept has been removed.
    labelled = made.mislabelled(documents, 0.03)
    yield "abstracts", mesh, labelled, 1.8
    yield "abstracts, no labels", mesh, plain, 0.9
    core = compiled(work, "MeSH core", lambda: (one for one in mesh if one.id[0] == "D" or one.id in mentioned))
    reduced = compiled(work, "MeSH core, concepts removed", lambda: without_some_gold(core, documents, 0.3))
    yield "abstracts, concepts removed", reduced, labelled, 0.5, core
    yield "abstracts, concepts removed, no labels", reduced, plain, 0.3, core
    # The models beneath learnt the train splits' short forms only spelt out.
    learnt = [gold_mentions(one, CONTEXT_CHARS) for name in ("bc5cdr", "ncbi") for one in learnt_documents(data, name)]
    short_forms = made.half_labelled(undefined(documents + _within(core, learnt)))
    initials = made.half_labelled(undefined(documents, invent=True))
    yield "abstracts, undefined short forms", mesh, short_forms, 0.8
    alone = made.bare((gold.mention.text, gold.ids[0]) for own in short_forms for gold in own if gold.ids)
    yield "short forms alone", mesh, alone, 1.2
    yield "abstracts, initials", mesh, initials, 0.6
    yield "abstracts, swapped short forms", mesh, swapped(short_forms * 2, rng), 0.45
    both = initials + short_forms
    ambiguous = compiled(work, "MeSH core, short forms", lambda: with_short_forms(core, both, Random(0)))
    yield "abstracts, short forms as names", ambiguous, both, 0.8
    yield "abstracts, capitals", core, in_capitals(core, plain, rng), 0.7
    yield "typos", mesh, made.bare(made.typos(mesh, sorted(mentioned), rng)), 1
    yield "symbols", core, made.changed(made.bare(made.symbols(core, rng)), label="CHEMICAL"), 0.7
    yield "drugs without their salts", mesh, made.bare(made.drugs_without_salts(mesh)), 1
    yield "everyday words", core, made.bare((word, made.NOTHING) for word in _no_names(core, rng)), 0.5

    doid = compiled(work, "DOID with MeSH", lambda: read_concepts(data / DOID, ReadOptions(codes_of="MESH")))
    diseases = _within(doid, documents)
    yield "abstracts, other names", doid, made.half_labelled(diseases), 0.4
    annotable = load_vocabulary("mesh", ["C", "D"])
    yield "abstracts, prose", annotable, made.prose(_gold(data, "bc5cdr"), annotable, 2000, rng), 0.4
    yield "abstracts, prose, other names", doid, made.prose(documents, doid, 1500, rng), 0.4
    concepts, translated = made.in_foreign(doid, diseases)
    yield "abstracts, another language", compiled(work, "DOID, foreign", lambda: concepts), translated, 0.7
    annotated = mentions_as_names(one for name in ("bc5cdr", "ncbi") for one in learnt_documents(data, name))
    named = load_vocabulary(enrich([concept for concept in core if "C" in concept.types], annotated))
    yield "abstracts, mentions as names", named, _within(named, documents), 0.3
    shared, shortened = made.with_shared_names(core, documents, rng)
    yield "abstracts, shared names", shared, shortened, 1.5
    misleading = made.with_misleading_names(shared, shortened)
    yield "abstracts, misleading names", misleading, shortened + made.in_few_words(shortened), 2.5
    # Or the concept whose name ends in the word would win, whatever the context says.
    yield "abstracts, shared first or last words", *made.with_shared_names(core, plain, Random(4), (0, -1)), 1.8
    for size in (10, 20, 20, 40, 40, 80, 160):
        yield "abstracts, short list", *made.short_list(core, plain, size, rng), 1.5
        concepts, translated = made.in_foreign(*made.short_list(doid, diseases, size, rng))
        yield "abstracts, short list, another language", load_vocabulary(concepts), translated, 2


def _no_names(kb: Vocabulary, rng: Random) -> list[str]:
    """Short everyday words that are not a name, and mostly mean no concept."""
    words = [word for word in english_words()[:6000] if 3 < len(word) < 8]
    named = set(kb.loose_names(words, 1)[0].tolist())
    return rng.sample([word for place, word in enumerate(words) if place not in named], 300)


def phrases(data: Path, rng: Random) -> Iterator[Material]:
    corpus = read_corpus([askapatient_file(data, 0, "train")])
    rng.shuffle(corpus)
    known, rest = corpus[:4000], corpus[4000:]
    distinct = list(map(gold_mentions, {(one.text.lower(), one.annotations[0].ids): one for one in rest}.values()))
    concepts = askapatient_vocabulary(data)
    kb = load_vocabulary(concepts)
    yield "askapatient", kb, distinct[:2600], 0.9
    yield "askapatient, concepts removed", without_some_gold(kb, distinct, 0.3), distinct[2600:], 0.5
    reworded = [(reshaped(one.names[0].lower(), rng), one.id) for one in concepts for _ in range(2)]
    yield "askapatient, reshaped", kb, made.bare(reworded), 0.5
    concepts_abroad, translated = made.in_foreign(concepts, made.bare(reworded))
    yield "askapatient, reshaped, another language", load_vocabulary(concepts_abroad), translated, 0.5
    with_mentions = load_vocabulary(enrich(concepts, mentions_as_names(known)))
    yield "askapatient, mentions as names", with_mentions, list(map(gold_mentions, rest[:3000])), 0.3
    for size in (5, 10, 10, 20, 20, 40, 80):
        yield "askapatient, short list", *made.short_list(kb, distinct, size, rng), 1.5


def vocabularies(data: Path, work: Path, model: Model) -> Iterator[Material]:
    """The concepts that the models beneath have not learnt, among those that they have."""
    for part in PARTS:
        rng = Random(part.title)
        concepts, asked = made.held_out_names(whole := whole_part(data, part, work), 450, rng)
        kb = compiled(work, f"{part.title}, names held out", concepts.copy)
        unseen = [concept for concept in concepts if is_held_out(concept)]
        reword = Rewording([name.lower() for name in one.names] for one in concepts[:8000])
        for concept in rng.sample(unseen, min(350, len(unseen))):
            name = kb.names[rng.choice(kb.names_of(kb.row(concept.id)).tolist())]
            asked.append((rng.choice((reword, reword, reshaped, made.misspelt))(name, rng), concept.id))
            if part.title in _FINDINGS and rng.random() < 0.5:
                asked.append((made.qualified(name, rng), concept.id))
        if part.title in _FINDINGS:
            asked += made.elided(kb, unseen[:600], rng)
        if part.title == "NCBI Taxonomy":
            asked += made.abbreviated_species(unseen[:200])
        yield part.title, kb, made.bare([*made.opposites(kb, model.contrasts, 80, rng), *asked]), 0.5, whole
        if part.title in _FINDINGS and (numbered := list(made.subtypes(whole, Random(5)))):
            yield f"{part.title}, subtypes", whole, made.bare(numbered), 1.5
        if part.title in _WITH_INHERITED_NAMES:
            yield f"{part.title}, inherited names", whole, made.bare(made.inherited(whole, 250, Random(6))), 0.6
        if part.title == "MeSH chemicals":
            yield "laboratory findings", *made.measured(kb, Random(3)), 0.8
        for size in (10, 20, 40, 120) if part.title == "MeSH chemicals" else [rng.choice((10, 30, 90))]:
            yield f"{part.title}, near misses", *made.near_misses(kb, size, rng), 1


def categories(data: Path, work: Path, rng: Random) -> Iterator[Material]:
    """A coarse list, in which a mention belongs to a broader concept: ICD-10-CM's categories.

    Their subcategories' names are their synonyms. The mentions are the rest of those, and what precedes "unspecified".
    """
    names, asked = defaultdict(list), []
    for code in read_concepts(data / _ICD):
        category, name = code.id[:3], code.canonical_name
        if len(code.id) == 3 or (
            len(code.id) == 5 and category in names and (name.count(" ") > 3 or rng.random() < 0.6)
        ):
            names[category].append(name)
            plain = _UNSPECIFIED.sub("", name)
            asked += [(plain, category)] * (plain != name and plain.count(" ") < 4)
        elif len(code.id) == 5 and category in names:
            asked.append((name, category))
        asked += [(other, category) for other in code.names[1:2] if len(code.id) <= 5 and other.count(" ") < 3]
    coarse, asked = [Concept(category, tuple(own)) for category, own in names.items()], rng.sample(asked, len(asked))
    yield "ICD-10-CM categories", compiled(work, "ICD coarse", coarse.copy), made.bare(asked[::2]), 0.5
    concepts, translated = made.in_foreign(rng.sample(coarse, len(coarse) * 3 // 4), made.bare(asked[1::2]))
    yield (
        "ICD-10-CM categories, another language",
        compiled(work, "ICD part, foreign", concepts.copy),
        translated,
        0.8,
    )


def mappings(data: Path, work: Path) -> Iterator[Material]:
    """The Disease Ontology's own mappings to ICD-10-CM, each way."""
    codes = {code.id: code for code in read_concepts(data / _ICD)}
    doid = load_vocabulary(data / DOID)
    mapped = [(one, xref[8:]) for one in doid for xref in one.xrefs if xref[:8] == "ICD10CM:" and xref[8:] in codes]
    owners = Counter(code for _, code in mapped)
    titles = [(codes[code].canonical_name, one.id) for one, code in mapped if owners[code] == 1]
    yield "ICD-10-CM titles", doid, made.bare(titles), 0.7
    names = defaultdict(list)
    for code in codes.values():
        if len(code.id) <= 5:
            names[code.id[:3]].append(code.canonical_name)
    coarse = [Concept(category, tuple(own)) for category, own in names.items()]
    asked = [(name, code[:3]) for one, code in mapped for name in one.names[:3] if name.count(" ") < 3]
    yield "diseases by category", compiled(work, "ICD categories", coarse.copy), made.bare(asked[::2]), 0.4


def spellings(data: Path, work: Path, model: Model, rng: Random) -> Iterator[Material]:
    for part in PARTS:
        if sizes := _LOOK_ALIKE_LISTS.get(part.title):
            pairs = look_alikes(model.indexes(kb := whole_part(data, part, work)))
            for size in sizes:
                yield f"{part.title}, look-alikes", *with_look_alikes(kb, pairs, size, rng), _LOOK_ALIKE_WEIGHT
            yield f"{part.title}, made-up words", load_vocabulary("mesh"), made_up(kb, pairs, sum(sizes) // 2, rng), 1


def symbols_of_two_kinds(data: Path, rng: Random) -> Iterator[Material]:
    """Many a disease is abbreviated as its gene is. Only the label then tells that a list of diseases lacks it."""
    named = [(one, name) for one in load_vocabulary(data / DOID) for name in one.names if is_short_form(name)]
    for size in (5, 10, 20, 40, 80):
        chosen = dict(rng.sample(named, size))
        genes = made.changed(made.bare((name, made.NOTHING) for name in chosen.values()), label="GENE")
        diseases = made.changed(made.bare((name, one.id) for one, name in chosen.items()), label="DISEASE")
        yield "short forms of genes and of diseases", load_vocabulary(list(chosen)), genes + diseases, 1


def tiny_lists(data: Path, work: Path, rng: Random) -> Iterator[Material]:
    """With one or two concepts, a candidate is the best in every feature however unlike the mention it is."""
    mesh = load_vocabulary("mesh")
    plain = made.changed(_within(mesh, _gold(data, "bc5cdr") + _gold(data, "ncbi")), label="")
    parts = [whole_part(data, part, work) for part in PARTS if part.title in _LOOK_ALIKE_LISTS]
    for size in (1, 1, 1, 2, 3) * _TINY_LISTS:
        yield "abstracts, tiny list", *made.short_list(mesh, plain, size, rng, others=2), 1
        yield "near misses, tiny list", *made.near_misses(rng.choice(parts), size, rng), 1


def material(data: Path, work: Path, model: Model) -> Iterator[Material]:
    yield from articles(data, work)
    yield from abstracts(data, work, Random(0))
    yield from phrases(data, Random(1))
    yield from vocabularies(data, work, model)
    yield from categories(data, work, Random(2))
    yield from mappings(data, work)
    yield from spellings(data, work, model, Random(3))
    yield from symbols_of_two_kinds(data, Random(4))
    yield from tiny_lists(data, work, Random(5))


def training_sets(data: Path, work: Path, model: Model) -> list[tuple[str, TrainingSet]]:
    hardware = hardware_for(model, LinkerSettings.of())
    return [
        (title, TrainingSet(Builder.of(kb, model, hardware), *rest)) for title, kb, *rest in material(data, work, model)
    ]


def main(data: Path, model: Path, without: list[str] | None = None, work: Path = Path("runs")) -> None:
    opened, left_out = Model.open(model), [name.casefold() for name in without or ()]
    sets = [
        one for title, one in training_sets(data, work, opened) if not any(map(title.casefold().__contains__, left_out))
    ]
    ranker = fit_ranker(sets)
    ranker = replace(ranker, search=ranker.search._replace(**GENERATOR_BAND))
    opened.taught(DATA | ({"without": without} if without else {}), afresh=True, ranker=ranker).save(model)


if __name__ == "__main__":
    typer.run(main)
