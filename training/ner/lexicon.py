"""Word vectors that say how MeSH and DOID use a word, so that the NER knows names it has never seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.strings import hash_string
from spacy.vectors import Vectors

from spacy_genbioel.kb import Concept

KINDS = ("disease", "mental", "chemical", "supplementary chemical", "protein", "anatomy", "organism", "other")
ROLES = ("whole", "last", "inside")


def kind_of(concept: Concept) -> str:
    if "C" in concept.types or concept.id.startswith("DOID"):
        return "disease"
    if "D" in concept.types:
        name = concept.canonical_name.lower()
        if any(word in name for word in ("protein", "receptor", "antigen")) or name.endswith(("ase", "ases")):
            return "protein"
        return "chemical" if concept.id.startswith("D") else "supplementary chemical"
    by_category = {"F": "mental", "A": "anatomy", "B": "organism"}
    return next((by_category[letter] for letter in concept.types if letter in by_category), "other")


def add_lexicon(nlp: Language, concepts: Iterable[Concept]) -> None:
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for concept in concepts:
        column = KINDS.index(kind_of(concept)) * len(ROLES)
        seen = set()
        for name in concept.names:
            words = name.lower().replace("-", " ").split()
            if "," not in name:
                seen.add((words[-1], "whole" if len(words) == 1 else "last"))
                seen.update((word, "inside") for word in words[:-1])
        for word, role in seen:
            if word.isalpha():
                counts[word][column + ROLES.index(role)] += 1

    # Coarse counts leave few distinct vectors, which the words share.
    rows: dict[tuple[float, ...], int] = {}
    word_rows = {}
    for word, count in sorted(counts.items()):
        if count.total() == 1 and next(iter(count)) % len(ROLES) and len(word) > 12:
            continue  # one-off fragments of systematic names
        levels = np.digitize([count[column] for column in range(len(KINDS) * len(ROLES))], [1, 3, 20])
        word_rows[word] = rows.setdefault(tuple(np.sqrt(levels)), len(rows))
    nlp.vocab.vectors = Vectors(data=np.array(list(rows), np.float32), attr="LOWER", name="genbioel_lexicon")
    for word, row in word_rows.items():
        nlp.vocab.vectors.add(hash_string(word), row=row)
