"""Words that are spelt almost as another concept's name is, such as "prednisone" and "prednisolone".

A list that has one of the two often lacks the other, and a link between them is a wrong drug or a wrong organ.
"""

from collections.abc import Iterator
from difflib import get_close_matches
from random import Random

from spacy_genbioel import Concept, Vocabulary, load_vocabulary
from spacy_genbioel.core.arrays import Strings
from spacy_genbioel.kb.normalize import normalize, root_of, stem_of, stems
from spacy_genbioel.table import Indexes
from spacy_genbioel.train.near_misses import nearness_of
from spacy_genbioel.train.ranking import GoldDocuments
from spacy_genbioel.train.wording import reshaped

from .made_mentions import NOTHING, bare, misspelt

_SHORTEST, _SHORTEST_PIECE = 6, 4
_AS_NEAR_AS_A_TYPO, _AS_NEAR_AS_A_VARIANT = 0.87, 0.7
_SEARCHED = 12
_NEAREST_SHARE = 0.2


def _words(kb: Vocabulary) -> dict[str, int]:
    """The canonical names that are one word, and their concepts."""
    names = kb.names.texts(kb.synonym_names[kb.first_synonym[:-1]])
    return {name: row for row, name in enumerate(names) if name.isalpha() and len(name) >= _SHORTEST}


def _pairs(kb: Vocabulary) -> Iterator[tuple[str, str, int]]:
    """(word, a word near it in spelling, that one's concept), where neither is a form or a kind of the other."""
    words = _words(kb)
    asked = list(words)
    places, found = kb.lexical.search(Strings.of_texts(asked), _SEARCHED)
    for word, other in zip(map(asked.__getitem__, places.tolist()), kb.names.texts(found), strict=True):
        if other not in words or root_of(stem_of(word)) == root_of(stem_of(other)):
            continue
        own, rival = words[word], words[other]
        if rival not in kb.hierarchy.ancestors(own) and own not in kb.hierarchy.ancestors(rival):
            yield word, other, rival


def look_alikes(indexes: Indexes) -> list[tuple[str, str, int]]:
    """The pairs that are nearest in spelling and meaning together."""
    kb = indexes.kb
    nearness = {pair: nearness_of(indexes, pair[0], kb.names_of(pair[2])[:1])[0] for pair in _pairs(kb)}
    return sorted(nearness, key=nearness.__getitem__, reverse=True)[: int(_NEAREST_SHARE * len(nearness))]


def with_look_alikes(
    kb: Vocabulary, pairs: list[tuple[str, str, int]], size: int, rng: Random
) -> tuple[Vocabulary, GoldDocuments]:
    """A list with one word of each of some pairs. The mentions are the other words, and variants of its own.

    Without those, the ranker would learn to decline "ciclosporin" and "cirrhotic" too.
    """
    chosen = rng.sample(pairs, size)
    concepts = list(map(kb.concept, dict.fromkeys(row for _, _, row in chosen)))
    listed = load_vocabulary(Concept(one.id, one.names[:1], types=one.types) for one in concepts)
    asked = [(word, NOTHING) for word, _, _ in chosen]
    for concept in concepts:
        name, *others = map(normalize, concept.names)
        variants = [
            other for other in get_close_matches(name, others, 6, _AS_NEAR_AS_A_VARIANT) if stems(other) != stems(name)
        ]
        asked += [(text, concept.id) for text in [*variants[:2], rng.choice((misspelt, reshaped))(name, rng)]]
    return listed, bare(pair for pair in asked if not len(listed.loose_names([pair[0]], 1)[0]))


def made_up(kb: Vocabulary, pairs: list[tuple[str, str, int]], count: int, rng: Random) -> GoldDocuments:
    """Words that start as one name does and end as another, as new drugs and findings do; and typos beside them."""
    words, asked = sorted({word for word, _, _ in pairs if len(word) > 2 * _SHORTEST_PIECE}), []
    for _, other, row in rng.sample(pairs, count):
        start, end = rng.sample(words, 2)
        head = start[: rng.randint(_SHORTEST_PIECE, len(start) - _SHORTEST_PIECE)]
        word = head + end[rng.randint(_SHORTEST_PIECE, len(end) - _SHORTEST_PIECE) :]
        near = kb.names.texts(kb.lexical.search(Strings.of_texts([word]), 3)[1])
        if not get_close_matches(word, near, cutoff=_AS_NEAR_AS_A_TYPO):
            asked += [(word, NOTHING), (misspelt(other, rng), kb.ids[row])]
    return bare(asked)
