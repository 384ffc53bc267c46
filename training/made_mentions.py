"""Mentions and vocabularies that are made by rule, for what the corpora show too seldom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from spacy_genbioel import Concept, Mention, Vocabulary, load_vocabulary
from spacy_genbioel.core.arrays import text_hash
from spacy_genbioel.corpora.document import Annotation
from spacy_genbioel.corpora.gold import GoldMention
from spacy_genbioel.kb.merge import enrich
from spacy_genbioel.kb.normalize import loosen, normalize, plain_words, singular
from spacy_genbioel.mentions.symbols import SYMBOLS, spelt_out
from spacy_genbioel.table.contrasts import Contrasts
from spacy_genbioel.train.ranking import GoldDocuments
from spacy_genbioel.train.wording import reshaped

from .vocabularies import is_held_out

NOTHING = "no such concept"
_ROTATED = str.maketrans("aeioubcdfglmnprst", "eioualdtvjrnmbscp")
_COGNATES = (("ph", "f"), ("th", "t"), ("y", "i"), ("tion", "cion"), ("ous", "oso"), ("ic", "ico"), ("ll", "l"))


def bare(pairs: Iterable[tuple[str, str]]) -> GoldDocuments:
    """A document for each distinct (text, id)."""
    return [[GoldMention(Mention(text), (one,), Annotation(0, len(text)))] for text, one in dict(pairs).items()]


def changed(documents: GoldDocuments, **changes: object) -> GoldDocuments:
    return [[gold._replace(mention=gold.mention._replace(**changes)) for gold in own] for own in documents]


def mislabelled(documents: GoldDocuments, share: float) -> GoldDocuments:
    """As an NER errs: some wordings get the other kind's label."""

    def label(mention: Mention) -> str:
        is_chemical = mention.label.upper() == "CHEMICAL"
        return "CHEMICAL" if is_chemical != (text_hash(mention.text.lower()) % 1000 < 1000 * share) else "DISEASE"

    return [
        [gold._replace(mention=gold.mention._replace(label=label(gold.mention))) for gold in own] for own in documents
    ]


def held_out_names(kb: Vocabulary, count: int, rng: Random) -> tuple[list[Concept], list[tuple[str, str]]]:
    """The vocabulary less some names of its held-out concepts and some whole ones, and those names with their ids."""
    concepts = {concept.id: concept for concept in kb}
    unseen = [concept for concept in concepts.values() if is_held_out(concept)]
    rng.shuffle(unseen)
    gone, asked = min(count * 2 // 3, len(unseen) // 3), []
    for concept in unseen[:gone]:
        asked.append((rng.choice(concept.names[:2]), concepts.pop(concept.id).id))
    for concept in unseen[gone:]:
        name = rng.choice(concept.names)
        others = tuple(other for other in concept.names if loosen(normalize(other)) != loosen(normalize(name)))
        if others and len(asked) < gone + count:
            concepts[concept.id] = replace(concept, names=others)
            asked.append((name, concept.id))
    return list(concepts.values()), asked


def _turned(words: list[str], contrasts: Contrasts, rng: Random) -> Iterator[tuple[str, int, str]]:
    """(kind, place, word) for each way to turn a name into another concept's."""
    for place, word in enumerate(map(singular, words)):
        if rivals := contrasts.rivals(word):
            yield "word", place, rng.choice([rivals[0], *rivals[:3]])
        if prefixed := [other for other in contrasts.with_other_prefix(word) if not other.endswith(word)]:
            yield "prefix", place, prefixed[0]
        if word.isdecimal():
            yield "number", place, str(int(word) + rng.choice((1, 2, 10)))
        if word in ("with", "without"):
            yield "negation", place, "with" if word == "without" else "without"
        if place == 0 and len(words) <= 3 and word.endswith(("ic", "al", "ive", "ous", "ed")):
            yield "negation", place, f"non {word}"


def opposites(kb: Vocabulary, contrasts: Contrasts, count: int, rng: Random) -> Iterator[tuple[str, str]]:
    """For each kind of turn, up to `count` names that it makes into no name."""
    made = Counter[str]()
    for row in rng.sample(range(len(kb.names)), min(len(kb.names), 6000)):
        words = kb.names[row].split()
        for kind, place, word in _turned(words, contrasts, rng) if len(words) <= 4 else ():
            text = " ".join([*words[:place], word, *words[place + 1 :]])
            if made[kind] < count and not len(kb.loose_names([text], 1)[0]):
                made[kind] += 1
                yield text, NOTHING


def misspelt(name: str, rng: Random) -> str:
    """With a letter dropped, doubled, replaced by a vowel or swapped, inside a long word."""
    words = name.split()
    if not (long := [place for place, word in enumerate(words) if len(word) > 6 and word.isalpha()]):
        return name
    word = words[place := rng.choice(long)]
    at = rng.randrange(2, len(word) - 1)
    middle = (word[at + 1], word[at] * 2 + word[at + 1], rng.choice("aeiou") + word[at + 1], word[at + 1] + word[at])
    return " ".join([*words[:place], word[:at] + rng.choice(middle) + word[at + 2 :], *words[place + 1 :]])


def symbols(kb: Vocabulary, rng: Random) -> Iterator[tuple[str, str]]:
    """The symbols of the elements, ions and amino acids that the vocabulary has by name."""
    for symbol in SYMBOLS:
        for text in [symbol, *(symbol + charge for charge in rng.sample(["+", "2+", "(2+)", "3+", "(II)"], 2))]:
            names = (
                kb.loose_names(spelt_out(text), 1)[1] if len(text) > 1 and (len(symbol) < 3 or text == symbol) else ()
            )
            if len(names):
                yield text, kb.ids[kb.synonym_concepts[kb.first_synonyms_of(names)[0]]]


def drugs_without_salts(kb: Vocabulary) -> Iterator[tuple[str, str]]:
    for concept in kb:
        name = normalize(concept.canonical_name)
        if name.startswith(f"{(drug := plain_words(name))} ") and not len(kb.exact_names([drug])[0]):
            yield drug, concept.id


def abbreviated_species(concepts: Iterable[Concept]) -> Iterator[tuple[str, str]]:
    for concept in concepts:
        if binomial := re.fullmatch(r"([A-Z])[a-z]+ ([a-z]{4,})", concept.canonical_name):
            yield f"{binomial[1]}. {binomial[2]}", concept.id


def near_misses(kb: Vocabulary, size: int, rng: Random) -> tuple[Vocabulary, GoldDocuments]:
    """A short list, with rewordings of its names, and the names of concepts that are spelt most like them."""
    rows = rng.sample(range(len(kb)), size)
    names = [kb.names[kb.names_of(row)[0]] for row in rows]
    asked = [(rng.choice((reshaped, misspelt))(name, rng), kb.ids[row]) for name, row in zip(names, rows, strict=True)]
    places, found = kb.lexical.search(names, 8)
    rivals = {}
    for place, text, synonym in zip(places, kb.names.texts(found), kb.first_synonyms_of(found), strict=True):
        is_within = names[place] in text or text in names[place]  # as a narrower concept's is, which may be linked
        if kb.synonym_concepts[synonym] not in rows and not is_within:
            rivals.setdefault(place, (text, NOTHING))
    return load_vocabulary(map(kb.concept, rows)), bare([*asked, *rivals.values()])


def foreign(text: str) -> str:
    """As in a related language: half the words are cognates, and the others are strange."""

    def translate(word: re.Match[str]) -> str:
        spelt = word[0].lower()
        if text_hash(spelt[:4]) % 2:
            return spelt.translate(_ROTATED)
        for english, other in _COGNATES:
            spelt = spelt.replace(english, other)
        return spelt + "a" * (len(spelt) > 4 and spelt[-1] not in "aeios")

    return re.sub(r"[A-Za-z][a-z]+", translate, text)


def in_foreign(concepts: Iterable[Concept], documents: GoldDocuments) -> tuple[list[Concept], GoldDocuments]:
    mentions = ((foreign(gold.mention.text), gold.ids[0]) for own in documents for gold in own)
    return [Concept(one.id, tuple(map(foreign, one.names)), one.alt_ids) for one in concepts], bare(mentions)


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


def short_list(kb: Vocabulary, documents: GoldDocuments, size: int, rng: Random) -> tuple[Vocabulary, GoldDocuments]:
    """A few of the mentioned concepts, as in a study's own list, with their mentions and a third as many others."""
    mentions = list({gold.mention.text.lower(): gold for own in documents for gold in own}.values())
    chosen = set(rng.sample(sorted({gold.ids[0] for gold in mentions if gold.ids[0] in kb}), size))
    inside = [gold for gold in mentions if gold.ids[0] in chosen]
    small = load_vocabulary(kb[one] for one in sorted(chosen))
    return small, [[gold] for gold in inside + rng.sample(mentions, len(inside) // 3)]
