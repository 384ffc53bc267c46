"""Short forms and capitals that are made by rule. The corpora's own are nearly all defined where they are used."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from spacy_genbioel import Concept, Mention, Vocabulary
from spacy_genbioel.corpora.gold import GoldMention
from spacy_genbioel.kb.normalize import normalize, stems
from spacy_genbioel.mentions.short_forms import is_short_form
from spacy_genbioel.train.ranking import GoldDocuments

from .made_mentions import NOTHING, bare


def _initials(text: str) -> str:
    return "".join(word[0] for word in stems(normalize(text))).upper()


def undefined(documents: GoldDocuments, invent: bool = False) -> GoldDocuments:
    """The short forms that documents define, or else their mentions' initials, in texts without the long forms."""
    made = []
    for own in documents:
        shorts = {gold.mention.text: gold.mention.short_form for gold in own if is_short_form(gold.mention.short_form)}
        if invent:
            texts = [gold.mention.text for gold in own if not gold.mention.short_form]
            shorts = {text: short for text in texts if 2 <= len(short := _initials(text)) <= 3 and short.isalpha()}
        if not (shorts := {text: short for text, short in shorts.items() if short}):
            continue
        long_forms = re.compile("|".join(map(re.escape, shorts)), re.IGNORECASE)
        whole = long_forms.sub("", own[0].mention.document)
        made.append([])
        for gold in {gold.mention.text.lower(): gold for gold in own}.values():
            text, label, left, right, *_ = gold.mention
            if text in shorts or not long_forms.search(text):
                left, right = long_forms.sub("", left), long_forms.sub("", right)
                mention = Mention(shorts.get(text, text), label, left, right, document=whole)
                made[-1].append(gold._replace(mention=mention, ids=gold.ids if text in shorts else ()))
    return made


def swapped(documents: GoldDocuments, rng: Random) -> GoldDocuments:
    """With another document's short form in place of each, which then has another meaning than its usual one."""
    meanings = [gold for own in documents for gold in own if gold.ids]

    def swap(gold: GoldMention) -> GoldMention:
        other = rng.choice(meanings)
        if not gold.ids or other.ids == gold.ids:
            return gold._replace(ids=())
        return gold._replace(mention=gold.mention._replace(text=other.mention.text), ids=(NOTHING,))

    return [list(map(swap, own)) for own in documents]


def with_short_forms(kb: Vocabulary, documents: GoldDocuments, rng: Random) -> Iterator[Concept]:
    """The vocabulary, in which most short forms name their concept and some name others with the same initials."""
    meanings = {(gold.mention.text, gold.ids[0]) for own in documents for gold in own if gold.ids}
    by_initials = defaultdict(list)
    for concept in kb:
        by_initials[_initials(concept.canonical_name)].append(concept.id)
    named = [(short, one) for short, one in sorted(meanings) if rng.random() < 0.75]
    for short in sorted({short for short, _ in meanings}):
        rivals = by_initials[short]
        named += [(short, one) for one in rng.sample(rivals, min(len(rivals), rng.choice((0, 1, 1, 2))))]
    extras = defaultdict(list)
    for short, one in named:
        extras[one].append(short)
    for one in kb:
        added = extras[one.id]
        kinds = (*one.kinds, *rng.choices(("exact", "related", "abbreviation"), k=len(added)))
        sources = (*one.name_sources, *rng.choices(("", "another"), k=len(added)))
        yield replace(one, names=(*one.names, *added), kinds=kinds, name_sources=sources)


def in_capitals(kb: Vocabulary, documents: GoldDocuments, rng: Random) -> GoldDocuments:
    """A name in capitals is that name. But amid prose, a short one mostly abbreviates something else."""
    words = [name for name in kb.names if 3 <= len(name) <= 5 and name.isalpha()]
    words = [word for word in words if not kb.synonyms[_first_synonym(kb, word)].isupper()]
    golds = [gold for own in documents for gold in own if not gold.mention.short_form and gold.mention.text.islower()]
    made = []
    for gold in {gold.mention.text: gold for gold in golds}.values():
        text, word = gold.mention.text.upper(), rng.choice(words).upper()
        if len(text) < 7 or rng.random() < 0.15:
            mentions = [Mention(text), gold.mention._replace(text=text)]
            made += [[gold._replace(mention=mention)] for mention in mentions]
        elif len(word.removesuffix("S")) < 5 and rng.random() < 0.5:
            mention = gold.mention._replace(text=word.removesuffix("S"), label=rng.choice(("", "", gold.mention.label)))
            made.append([gold._replace(mention=mention, ids=(NOTHING,))])
    return made + bare(
        (word.upper(), kb.ids[kb.synonym_concepts[_first_synonym(kb, word)]]) for word in rng.sample(words, 100)
    )


def _first_synonym(kb: Vocabulary, name: str) -> int:
    return kb.first_synonyms_of(kb.exact_names([name])[1])[0]
