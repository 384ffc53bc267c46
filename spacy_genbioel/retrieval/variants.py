"""Names that the mention is a variant of: in another word form, as a symbol, or with its genus cut to a letter."""

import re
from collections.abc import Iterator

import numpy as np

from ..kb.normalize import normalize
from ..mentions.organisms import scientific_name
from ..mentions.short_forms import ABBREVIATED_GENUS
from ..mentions.symbols import spelt_out
from ..mentions.word_forms import nouns_of
from ..table import Candidates, Queries, Query
from . import source

INFLECTION, WORD_FORM, SYMBOL, SHORT_FORM, TRIMMED, GENUS, ORGANISM = range(7)
_NAMES_PER_VARIANT = 4
_MOST_WORDS_VARIED = 3
_MOST_WORDS_JOINED = 5
_SPECIES_SEARCHED = 400
_SPECIES_PREFIX = re.compile(r"[hmrdzx](?=[A-Z][A-Za-z\d]{2})")  # as in "hTERT"


def _variants(query: Query) -> Iterator[tuple[int, str]]:
    yield INFLECTION, query.name
    words = query.name.split()
    for place in range(len(words)) if len(words) <= _MOST_WORDS_VARIED else [len(words) - 1]:
        for noun in nouns_of(words[place]):
            yield WORD_FORM, " ".join([*words[:place], noun, *words[place + 1 :]])
    for place in range(1, len(words)) if len(words) <= _MOST_WORDS_JOINED else ():  # "toe nails"
        yield WORD_FORM, " ".join(words[:place]) + " ".join(words[place:])
    if species := scientific_name(query.name):
        yield ORGANISM, species
    for name in spelt_out(query.short_form or query.text):
        yield SYMBOL, name
    if query.short_form:
        yield SHORT_FORM, normalize(query.short_form)
    if _SPECIES_PREFIX.match(query.text):
        yield TRIMMED, query.name[1:]
    if 1 < len(words) < 8:
        yield from ((TRIMMED, " ".join(rest)) for rest in (words[1:], words[:-1]) if max(map(len, rest)) > 2)


def _species(queries: Queries) -> Iterator[tuple[int, int, int]]:
    """For "C. elegans", every name that is a word in C and then "elegans"."""
    asked = [row for row, query in enumerate(queries.items) if ABBREVIATED_GENUS.match(query.text)]
    if asked:
        places, names = queries.kb.lexical.search([queries.names[row][2:] for row in asked], _SPECIES_SEARCHED)
        for place, name, text in zip(places.tolist(), names.tolist(), queries.kb.names.texts(names), strict=True):
            own = queries.names[asked[place]]
            if text[0] == own[0] and text.partition(" ")[2] == own[2:]:
                yield asked[place], name, GENUS


def variant_names(queries: Queries) -> np.ndarray:
    """Rows of (query, name, kind of variant), sorted."""
    variants = [(row, *variant) for row, query in enumerate(queries.items) for variant in _variants(query)]
    places, names = queries.kb.loose_names([text for _, _, text in variants], _NAMES_PER_VARIANT)
    found, symbols = [], dict[int, int]()
    for place, name in zip(places.tolist(), names.tolist(), strict=True):
        row, kind, _ = variants[place]
        if kind != SYMBOL or symbols.setdefault(row, place) == place:  # an ion's element only if it has no name itself
            found.append((row, name, kind))
    return np.array(sorted([*found, *_species(queries)]), np.int64).reshape(-1, 3)


@source("variants")
def by_variants(queries: Queries, depth: int) -> Candidates:
    query, names, _ = queries.once(variant_names).T
    return Candidates.of_names(queries.kb, query, names)
