"""Names that the mention is a variant of: in another word form, as a symbol, or with its genus cut to a letter."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, repeat
from operator import itemgetter

import numpy as np

from ..core.arrays import Strings
from ..kb.normalize import loosen, normalize, stems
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


@lru_cache(maxsize=1 << 14)
def _noun_stems(word: str) -> list[list[str]]:
    return list(map(stems, nouns_of(word)))


def _word_forms(words: list[str]) -> list[str]:
    """The loose keys of a text with one word in another form, or two joined. There are dozens, so it reuses stems."""
    keys = []
    for place in range(len(words)) if len(words) <= _MOST_WORDS_VARIED else [len(words) - 1]:
        others = stems(" ".join(words[:place] + words[place + 1 :]))
        keys += [" ".join(sorted(others + noun)) for noun in _noun_stems(words[place])]
    for place in range(1, len(words)) if len(words) <= _MOST_WORDS_JOINED else ():  # "toe nails"
        keys.append(loosen(" ".join(words[:place]) + " ".join(words[place:])))
    return keys


def _variants(query: Query) -> list[tuple[int, str]]:
    """Each with its kind, as a loose key."""
    words, texts = query.name.split(), [(INFLECTION, query.name)]
    if species := scientific_name(query.name):
        texts.append((ORGANISM, species))
    texts += [(SYMBOL, name) for name in spelt_out(query.short_form or query.text)]
    if query.short_form:
        texts.append((SHORT_FORM, normalize(query.short_form)))
    if _SPECIES_PREFIX.match(query.text):
        texts.append((TRIMMED, query.name[1:]))
    if 1 < len(words) < 8:
        texts += [(TRIMMED, " ".join(rest)) for rest in (words[1:], words[:-1]) if max(map(len, rest)) > 2]
    return [*((kind, loosen(text)) for kind, text in texts), *zip(repeat(WORD_FORM), _word_forms(words))]


def _species(queries: Queries) -> Iterator[tuple[int, int, int]]:
    """For "C. elegans", every name that is a word in C and then "elegans"."""
    asked = [row for row, query in enumerate(queries.items) if ABBREVIATED_GENUS.match(query.text)]
    if asked:
        places, names = queries.kb.lexical.search(
            Strings.of_texts(queries.names[row][2:] for row in asked), _SPECIES_SEARCHED
        )
        for place, name, text in zip(places.tolist(), names.tolist(), queries.kb.names.texts(names), strict=True):
            own = queries.names[asked[place]]
            if text[0] == own[0] and text.partition(" ")[2] == own[2:]:
                yield asked[place], name, GENUS


def variant_names(queries: Queries) -> np.ndarray:
    """Rows of (query, name, kind of variant), sorted."""
    each = list(map(_variants, queries.items))
    variants, ends = list(chain.from_iterable(each)), list(accumulate(map(len, each)))
    places, names = queries.kb.names_by_loose_key(map(itemgetter(1), variants), _NAMES_PER_VARIANT)
    found, symbols = [], dict[int, int]()
    for place, name in zip(places.tolist(), names.tolist(), strict=True):
        row, kind = bisect_right(ends, place), variants[place][0]
        if kind != SYMBOL or symbols.setdefault(row, place) == place:  # an ion's element only if it has no name itself
            found.append((row, name, kind))
    return np.array(sorted([*found, *_species(queries)]), np.int64).reshape(-1, 3)


@source("variants")
def by_variants(queries: Queries, depth: int) -> Candidates:
    query, names, _ = queries.once(variant_names).T
    return Candidates.of_names(queries.kb, query, names)
