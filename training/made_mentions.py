"""Mentions and vocabularies that are made by rule, for what the corpora show too seldom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from random import Random

from spacy.lang.en.stop_words import STOP_WORDS

from spacy_genbioel import Concept, Mention, Vocabulary, load_vocabulary
from spacy_genbioel.core.arrays import Strings, text_hash
from spacy_genbioel.corpora.document import Annotation
from spacy_genbioel.corpora.gold import GoldMention
from spacy_genbioel.kb.merge import enrich
from spacy_genbioel.kb.normalize import loosen, normalize, plain_words, singular, stems
from spacy_genbioel.mentions.symbols import SYMBOLS, spelt_out
from spacy_genbioel.table.contrasts import Contrasts, differ_by_prefix
from spacy_genbioel.train.ranking import GoldDocuments
from spacy_genbioel.train.wording import KINDRED, QUALIFIERS, reshaped

from .vocabularies import is_held_out

NOTHING = "no such concept"
_ROTATED = str.maketrans("aeioubcdfglmnprst", "eioualdtvjrnmbscp")
_BY_EAR = [
    pair.split(":") for pair in "y:i i:y ph:f th:t ch:c rh:r ll:l ss:s mm:m ei:ie ie:ei e:i i:e a:e o:a z:s".split()
]
_FINDING_NAMES = ("{} blood {} level", "{} circulating {} concentration", "{} serum {}", "{} {} level", "{} {} count")
_FINDING_MENTIONS = ("{} {}", "{} {}", "{} serum {}", "{} plasma {} levels", "{1} {0}", "{} levels of {}")
_COGNATES = (("ph", "f"), ("th", "t"), ("y", "i"), ("tion", "cion"), ("ous", "oso"), ("ic", "ico"), ("ll", "l"))


def bare(pairs: Iterable[tuple[str, str]]) -> GoldDocuments:
    """A document for each distinct (text, id)."""
    return [[GoldMention(Mention(text), (one,), Annotation(0, len(text)))] for text, one in dict(pairs).items()]


def half_labelled(documents: GoldDocuments) -> GoldDocuments:
    return [own if number % 2 else changed([own], label="")[0] for number, own in enumerate(documents)]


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


def names_unlike(concept: Concept, name: str) -> tuple[str, ...]:
    """Its names, less one and that one's plurals and reorderings."""
    return tuple(other for other in concept.names if loosen(normalize(other)) != loosen(normalize(name)))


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
        others = names_unlike(concept, name)
        if others and len(asked) < gone + count:
            concepts[concept.id] = replace(concept, names=others)
            asked.append((name, concept.id))
    return list(concepts.values()), asked


def _turned(words: list[str], contrasts: Contrasts, rng: Random) -> Iterator[tuple[str, int, str]]:
    """(kind, place, word) for each way to turn a name into another concept's."""
    for place, word in enumerate(map(singular, words)):
        if rivals := contrasts.rivals(word):
            yield "word", place, rng.choice([rivals[0], *rivals[:3]])
        if negated := [other for other in rivals if differ_by_prefix(word, other)]:
            yield "negating prefix", place, negated[0]
        if prefixed := [other for other in contrasts.with_other_prefix(word) if not other.endswith(word)]:
            yield "prefix", place, prefixed[0]
        if number := re.fullmatch(r"([a-z]{0,3})(\d+)([a-z]?)", word):
            others = (int(number[2]) + 1, int(number[2]) + 2, int(number[2]) + 10, int(number[2]) // 10 or 9)
            yield "code" if number[1] else "number", place, f"{number[1]}{rng.choice(others)}{number[3]}"
        if len(word) == 1 and word.isalpha() and place:
            yield "code", place, rng.choice("bcdefgk")
        if word in ("with", "without"):
            yield "negation", place, "with" if word == "without" else "without"
        if place == 0 and len(words) <= 3 and word.endswith(("ic", "al", "ive", "ous", "ed")):
            yield "negation", place, f"non {word}"


def opposites(kb: Vocabulary, contrasts: Contrasts, count: int, rng: Random) -> Iterator[tuple[str, str]]:
    """For each kind of turn, up to `count` names that it makes into no name."""
    made = Counter[str]()
    for row in rng.sample(range(len(kb.names)), min(len(kb.names), 6000)):
        words = kb.names[row].split()
        for kind, place, word in _turned(words, contrasts, rng) if len(words) <= 5 else ():
            turned = [*words[:place], word, *words[place + 1 :]]
            if len(words) > 2 and rng.random() < 0.4:  # an opposite seldom keeps every other word
                del turned[rng.choice([other for other in range(len(words)) if other != place])]
            text = " ".join(turned)
            if made[kind] < count and not len(kb.loose_names([text], 1)[0]):
                made[kind] += 1
                yield text, NOTHING


def misspelt(name: str, rng: Random) -> str:
    """With a letter dropped, doubled, replaced by a vowel, swapped or spelt by ear, inside a long word."""
    words = name.split()
    if not (long := [place for place, word in enumerate(words) if len(word) > 4 and word.isalpha()]):
        return name
    word = words[place := rng.choice(long)]
    at = rng.randrange(1, len(word) - 1)
    middle = (word[at + 1], word[at] * 2 + word[at + 1], rng.choice("aeiou") + word[at + 1], word[at + 1] + word[at])
    by_ear = [word[:at] + word[at:].replace(*pair, 1) for pair in _BY_EAR if pair[0] in word[at:]]
    wrong = rng.choice(by_ear) if by_ear and rng.random() < 0.5 else word[:at] + rng.choice(middle) + word[at + 2 :]
    return " ".join([*words[:place], wrong, *words[place + 1 :]])


def typos(kb: Vocabulary, ids: Iterable[str], rng: Random) -> Iterator[tuple[str, str]]:
    """The short names of some concepts, misspelt."""
    for one in ids:
        name = normalize(kb[one].canonical_name)
        if name.count(" ") < 2 and not len(kb.loose_names([wrong := misspelt(name, rng)], 1)[0]):
            yield wrong, one


def qualified(name: str, rng: Random) -> str:
    """With a word of degree, side or course, which leaves the concept as it is."""
    qualifier = rng.choice([*QUALIFIERS[:12], "left", "right"])
    return rng.choice((f"{qualifier} {name}",) * 4 + (f"{name}, {qualifier}",))


def measured(kb: Vocabulary, rng: Random) -> tuple[Vocabulary, GoldDocuments]:
    """Findings of too much or too little of some substances, named formally and mentioned as in a note."""
    sides = [next(group for group in KINDRED if word in group) for word in ("low", "high")]
    concepts, asked = [], []
    for substance in rng.sample([name for name in kb.names if name.isalpha() and 4 < len(name) < 12], 250):
        for words in sides:
            one = f"{words[0]} {substance}"
            if rng.random() < 0.75:
                names = (rng.choice(_FINDING_NAMES).format(word, substance) for word in rng.sample(words, 2))
                concepts.append(Concept(one, tuple(names)))
            asked.append((rng.choice(_FINDING_MENTIONS).format(rng.choice(words), substance), one))
    return load_vocabulary(concepts), bare(asked)


def elided(kb: Vocabulary, concepts: Iterable[Concept], rng: Random) -> Iterator[tuple[str, str]]:
    """Names without an inner word, where no other concept's name has the rest."""
    for concept in concepts:
        if 3 <= len(words := normalize(concept.canonical_name).split()) <= 4:
            dropped = words.pop(rng.randrange(1, len(words) - 1))
            text, rest = " ".join(words), set(stems(" ".join(words)))
            found = kb.lexical.search(Strings.of_texts([text]), 20)[1]
            owners = zip(kb.names.texts(found), kb.synonym_concepts[kb.first_synonyms_of(found)], strict=True)
            if len(dropped) > 2 and {kb.ids[row] for name, row in owners if rest <= set(stems(name))} == {concept.id}:
                yield text, concept.id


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


def subtypes(kb: Vocabulary, rng: Random) -> Iterator[tuple[str, str]]:
    """A disease's name with a number. That is the subtype which has the number or, if none does yet, the disease."""
    for row in range(len(kb)):
        name, children = kb.names[kb.names_of(row)[0]], kb.children.row(row).tolist()
        own = ((text, child) for child in children for text in kb.names.texts(kb.names_of(child)))
        rests = ((re.fullmatch(r" (?:type )?(\d+)", text.removeprefix(name)), child) for text, child in own)
        numbered = {int(rest[1]): child for rest, child in rests if rest}
        for number in (rng.choice(list(numbered)), max(numbered) + rng.randint(1, 20)) if len(numbered) > 1 else ():
            texts = [f"{name} {number}", f"{name} type {number}"]
            if new := [text for text in texts if not len(kb.loose_names([text], 1)[0])]:
                yield rng.choice(new), kb.ids[numbered.get(number, row)]


def inherited(kb: Vocabulary, count: int, rng: Random) -> list[tuple[str, str]]:
    """A child's name with another of its parent's names in place of the one that it contains."""
    made = {}
    for row in rng.sample(range(len(kb)), min(len(kb), 40 * count)):
        name = kb.names[kb.names_of(row)[0]]
        for parent in kb.parents.row(row):
            broader, *others = kb.names.texts(kb.names_of(parent))
            others = [other for other in others if loosen(other) != loosen(broader) and len(other) > 6]
            if others and f" {broader} " in f" {name} " and name.count(" ") - broader.count(" ") in (1, 2):
                made[reshaped(name.replace(broader, rng.choice(others)), rng)] = kb.ids[row]
    named = set(kb.loose_names(list(made), 1)[0].tolist())
    return [pair for place, pair in enumerate(made.items()) if place not in named][:count]


def near_misses(kb: Vocabulary, size: int, rng: Random) -> tuple[Vocabulary, GoldDocuments]:
    """A short list, with rewordings of its names, and the names of concepts that are spelt most like them."""
    rows = rng.sample(range(len(kb)), size)
    names = [kb.names[kb.names_of(row)[0]] for row in rows]
    asked = [(rng.choice((reshaped, misspelt))(name, rng), kb.ids[row]) for name, row in zip(names, rows, strict=True)]
    places, found = kb.lexical.search(Strings.of_texts(names), 8)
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


def with_shared_names(
    mesh: Vocabulary, documents: GoldDocuments, rng: Random, ends: tuple[int, ...] = (-1,)
) -> tuple[Vocabulary, GoldDocuments]:
    """Cut some mentions down to a word at one of their `ends`, and make it a name of their concept and of two rivals.

    MeSH has too few shared names for the ranker to learn from them alone.
    """
    mentioned = {gold.ids[0] for own in documents for gold in own if gold.ids[0] in mesh}
    by_word = defaultdict(list)
    for concept_id in sorted(mentioned):
        names = [name.lower().split() for name in mesh[concept_id].names if " " in name and "," not in name]
        for word in {words[end] for words in names for end in ends}:
            by_word[word].append(concept_id)
    owners = {word: rng.sample(ids, min(3, len(ids))) for word, ids in sorted(by_word.items())}
    shortened = []
    for own in documents:
        shortened.append([])
        for gold, end in product(own, ends):
            (_, _, left, right, short_form, *_), words = gold.mention, gold.mention.text.lower().split()
            if len(words) > 1 and not short_form and gold.ids[0] in owners.get(word := words.pop(end), ()):
                if rng.random() < 0.5:
                    left, right = (
                        (left + " ".join([*words, ""]), right) if end else (left, " ".join(["", *words]) + right)
                    )
                shortened[-1].append(gold._replace(mention=gold.mention._replace(text=word, left=left, right=right)))
    extras = [Concept(concept_id, (word,)) for word, ids in owners.items() for concept_id in ids]
    return load_vocabulary(enrich([mesh[concept_id] for concept_id in sorted(mentioned)], extras)), shortened


def prose(documents: GoldDocuments, kb: Vocabulary, count: int, rng: Random) -> GoldDocuments:
    """Runs of words that share none with a mention of their document, and are not a name."""
    made = {}
    for own in filter(None, documents):
        text, taken = own[0].mention.document, {word for gold in own for word in _starts(gold.mention.text)}
        taken |= {word for gold in own for word in _starts(gold.mention.short_form)}
        runs = [
            run for size in (0, 1, 1, 2, 3) for run in re.finditer(rf"\b[A-Za-z]{{3,}}(?: [a-z]+){{{size}}}\b", text)
        ]
        for run in rng.sample(runs, min(len(runs), 4 * count // len(documents) + 1)):
            ends = (run[0].split()[0].lower(), run[0].split()[-1])
            if taken.isdisjoint(_starts(run[0])) and STOP_WORDS.isdisjoint(ends):
                left, right = text[max(0, run.start() - 100) : run.start()], text[run.end() : run.end() + 100]
                made[normalize(run[0])] = Mention(run[0], "", left, right, document=text)
    named = set(kb.loose_names(list(made), 1)[0].tolist())
    mentions = [mention for place, mention in enumerate(made.values()) if place not in named]
    return [[GoldMention(one, (NOTHING,), Annotation(0, 0))] for one in rng.sample(mentions, min(count, len(mentions)))]


def _starts(text: str) -> set[str]:
    return {word[:5] for word in normalize(text).split()}


def in_few_words(documents: GoldDocuments) -> GoldDocuments:
    """Each wording once, in a sentence that says nothing of its meaning."""
    golds = {(gold.mention.text, gold.ids): gold for own in documents for gold in own}.values()
    return [[gold._replace(mention=Mention(*gold.mention[:2], "There was ", "."))] for gold in golds]


def with_misleading_names(shared: Vocabulary, documents: GoldDocuments) -> Vocabulary:
    """Move each of those last words to a new concept of another type, as "cold" belongs to Cold Temperature."""
    words = {gold.mention.text for own in documents for gold in own}
    concepts = [
        replace(one, names=tuple(name for name in one.names if name.lower() not in words) or ("?",)) for one in shared
    ]
    return load_vocabulary(
        concepts + [Concept(word, (f"{word} process", word), types=("G",)) for word in sorted(words)]
    )


def short_list(
    kb: Vocabulary, documents: GoldDocuments, size: int, rng: Random, others: int = 0
) -> tuple[Vocabulary, GoldDocuments]:
    """A few of the mentioned concepts, as in a study's own list, with their mentions and a third as many `others`."""
    mentions = list({gold.mention.text.lower(): gold for own in documents for gold in own}.values())
    chosen = set(rng.sample(sorted({gold.ids[0] for gold in mentions if gold.ids[0] in kb}), size))
    inside = [gold for gold in mentions if gold.ids[0] in chosen]
    small = load_vocabulary(kb[one] for one in sorted(chosen))
    return small, [[gold] for gold in inside + rng.sample(mentions, others or len(inside) // 3)]
