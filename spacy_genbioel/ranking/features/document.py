"""What the rest of the document says for a concept. These are 0 for a query that does not need its document."""

from collections import Counter
from math import log1p

import numpy as np

from ...core.arrays import locate
from ...embeddings.texts import Wordings
from ...mentions.organisms import HUMAN, organisms_in
from ...table import Columns, Queries, Query
from ...table.surroundings import Surroundings, word_starts
from .comparison import names_aligned
from .pairs import Pairs, feature

_DOCUMENT_FEATURES = ("named_elsewhere", "type_elsewhere", "name_in_document", "topic_embedding")
_PASSAGE_FEATURES = ("passage_embedding", "passage_aligned")
_ORGANISM_FEATURES = (
    "organism_share",
    "organism_first",
    "organism_near",
    "organism_beside",
    "organism_default",
    "organism_named",
    "organisms_missing",
    "organisms_named",
    "organism_count",
    "organism_early",
    "organism_clinical",
)
_BESIDE_CHARS = 16
_TOPIC_NAMES = 40
_PASSAGE_WORDS = 16


def _zeros(pairs: Pairs, names: tuple[str, ...]) -> Columns:
    return dict.fromkeys(names, np.zeros(len(pairs.query), np.float32))


def _documents(queries: Queries) -> dict[Surroundings, int]:
    documents = dict.fromkeys(query.document for query in queries.items if query.document)
    return {document: number for number, document in enumerate(documents)}


def _topics(queries: Queries) -> np.ndarray:
    """A vector for each document's mentions together."""
    texts = [" ".join(document.names[:_TOPIC_NAMES]) for document in queries.once(_documents)]
    return Wordings.of(texts, queries.indexes.word_vectors).vectors(np.arange(len(texts)))


def _named(queries: Queries) -> list[tuple[Counter[int], Counter[int]]]:
    """For each document, how often its settled mentions have each concept, and each type."""
    kb, named = queries.kb, []
    for document in queries.once(_documents):
        concepts = kb.synonym_concepts[document.synonyms].tolist()
        types = kb.concept_types.gather(np.array(concepts, np.int64))[1].tolist()
        named.append((Counter(concepts), Counter(types)))
    return named


@feature("has_document", *_DOCUMENT_FEATURES)
def document(pairs: Pairs) -> Columns:
    kb, queries, numbers = pairs.kb, pairs.queries, pairs.queries.once(_documents)
    if not numbers:
        return _zeros(pairs, ("has_document", *_DOCUMENT_FEATURES))
    document_of = np.array([numbers[one.document] if one.document else -1 for one in queries.items])[pairs.query]
    rows, values = (document_of >= 0).nonzero()[0], np.zeros((4, len(pairs.query)))
    if len(rows):
        concepts, named = pairs.concept[rows], queries.once(_named)
        names = pairs.canonical_name[rows]
        values[3, rows] = queries.indexes.embeddings.cosines(queries.once(_topics), document_of[rows], names)
        places, types = kb.concept_types.gather(concepts)
        first_types = dict(zip(places[::-1].tolist(), types[::-1].tolist(), strict=True))
        found, asked = [], zip(pairs.query[rows].tolist(), concepts.tolist(), kb.names.texts(names), strict=True)
        for place, (row, concept, name) in enumerate(asked):
            query = queries.items[row]
            assert query.document
            own_concepts, own_types = named[numbers[query.document]]
            is_own = query.settled >= 0 and kb.synonym_concepts[query.settled] == concept  # not evidence for itself
            of_type = max(0, own_types[first_types.get(place, -1)] - is_own) / (1 + len(query.document.synonyms))
            added = word_starts(name) - word_starts(query.name)
            found.append(
                (own_concepts[concept] > is_own, of_type, len(added & query.document.word_starts) / max(1, len(added)))
            )
        values[:3, rows] = np.array(found).T
    return {"has_document": document_of >= 0, **dict(zip(_DOCUMENT_FEATURES, values, strict=True))}


def _passages(queries: Queries) -> tuple[np.ndarray, Wordings, np.ndarray]:
    """The queries that have a document, the words around each, and their vectors."""
    asked = [row for row, query in enumerate(queries.items) if query.document]
    words = Wordings.of((queries.items[row].around(_PASSAGE_WORDS) for row in asked), queries.indexes.word_vectors)
    return np.array(asked), words, words.vectors(np.arange(len(asked)))


@feature(*_PASSAGE_FEATURES)
def passage(pairs: Pairs) -> Columns:
    """How well a concept's own name suits the text around the mention. A gene goes by its species instead."""
    if not pairs.queries.once(_documents) or pairs.queries.indexes.labels.has_organisms:
        return _zeros(pairs, _PASSAGE_FEATURES)
    (asked, words, vectors), values = pairs.queries.once(_passages), np.zeros((2, len(pairs.query)))
    places, is_asked = locate(asked, pairs.query)
    index, places, names = pairs.queries.indexes.embeddings, places[is_asked], pairs.canonical_name[is_asked]
    values[:, is_asked] = index.cosines(vectors, places, names), names_aligned(index.names, names, words, places)
    return dict(zip(_PASSAGE_FEATURES, values, strict=True))


def _organism_values(query: Query, taxa: list[int]) -> list[tuple[float, ...]]:
    """`_ORGANISM_FEATURES` for each taxon."""
    counts = query.document.organisms if query.document else Counter[int]()
    near = organisms_in(f"{query.left} {query.text} {query.right}")
    beside = organisms_in(f"{query.left[-_BESIDE_CHARS:]} {query.text}")
    total, first = sum(counts[taxon] for taxon in taxa), next((one for one in counts if one in taxa), 0)
    missing, named = 1 - total / counts.total() if counts else 0, min(sum(taxon in counts for taxon in taxa), 3)
    early, clinical = (query.document.opening_organisms, query.document.clinical_signs) if query.document else ((), 0)
    return [
        (
            *(counts[taxon] / max(1, total), taxon == first, taxon in near, taxon in beside),
            *(taxon == HUMAN and not first, taxon in counts, missing, named),
            *(log1p(min(counts[taxon], 10)), taxon in early, (taxon == HUMAN) * log1p(min(clinical, 10))),
        )
        for taxon in taxa
    ]


def _organism_table(queries: Queries) -> tuple[np.ndarray, np.ndarray]:
    """The vocabulary's taxa, and [queries, taxa, features]."""
    of_types = queries.indexes.labels.organisms
    known = np.unique(of_types[of_types > 0])
    return known, np.array([_organism_values(query, known.tolist()) for query in queries.items], float)


@feature(*_ORGANISM_FEATURES, "is_human", "has_organism")
def organisms(pairs: Pairs) -> Columns:
    """Where types are species: a gene goes to the one that its text is about, and else to human."""
    labels, taxa = pairs.queries.indexes.labels, np.zeros(len(pairs.query), np.int64)
    if not labels.has_organisms:
        return _zeros(pairs, (*_ORGANISM_FEATURES, "is_human", "has_organism"))
    rows, types = pairs.kb.concept_types.gather(pairs.concept)
    np.maximum.at(taxa, rows, labels.organisms[types])
    known, table = pairs.queries.once(_organism_table)
    values = table[pairs.query, known.searchsorted(taxa)] * (taxa > 0)[:, None]
    return dict(zip(_ORGANISM_FEATURES, values.T, strict=True)) | {"is_human": taxa == HUMAN, "has_organism": taxa > 0}
