"""From concepts to a compiled vocabulary."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xxhash

from ..core.arrays import Arrays, KeyIndex, Ragged, Strings, offsets_of, text_hash, text_hashes
from ..core.errors import InputError
from ..core.progress import progress
from .concept import KINDS, Concept, comparable_id
from .hierarchy import Hierarchy
from .ngrams import LexicalIndex
from .normalize import loosen, normalize
from .vocabulary import ID_SEPARATOR, Vocabulary, owner_counts, usual_kinds

MAX_NAMES = 50_000_000
MAX_NAME_SOURCES = 65_535
CORPUS_SOURCE = "corpus"  # of the names that only annotated mentions give
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


def compile_vocabulary(concepts: Iterable[Concept], sources: Sequence[str] = ()) -> Vocabulary:
    """Compile, in memory, concepts whose ids are distinct."""
    arrays, counted = _concept_arrays(list(concepts), ", ".join(sources) or None)
    arrays |= _name_arrays(Strings.stored(arrays, "synonyms"))
    fingerprint = xxhash.xxh3_128(repr(counted).encode())
    for values in arrays.values():
        fingerprint.update(values.data)
    names = Strings.stored(arrays, "names")
    owners = owner_counts(arrays["synonym_names"], arrays["synonym_concepts"])
    facts: dict[str, Any] = {
        "fingerprint": fingerprint.hexdigest(),
        "sources": list(sources),
        "concepts": len(arrays["first_synonym"]) - 1,
        "synonyms": len(arrays["synonym_names"]),
        "distinct_names": len(names),
        "shared_names": int((owners > 1).sum()),
        "definitions": int(np.count_nonzero(np.diff(arrays["definitions_offsets"]))),
        "annotated_mentions": int(np.count_nonzero(arrays["synonym_uses"])),
        **counted,
    }
    return Vocabulary(arrays | LexicalIndex.build(names).arrays(), facts)


def _concept_arrays(concepts: list[Concept], origin: str | None) -> tuple[Arrays, dict[str, Any]]:
    synonym_arrays, name_sources = _synonym_arrays(concepts, origin)
    type_counts = dict(sorted(Counter(name for concept in concepts for name in concept.types).items()))
    type_numbers = {name: number for number, name in enumerate(type_counts)}
    xref_counts = Counter(xref.partition(":")[0] for concept in concepts for xref in concept.xrefs if ":" in xref)
    # Main ids are filed first, so that they win over another concept's alternate id.
    ids = [concept.id for concept in concepts] + [alt for concept in concepts for alt in concept.alt_ids]
    rows = np.arange(len(concepts), dtype=np.int32)
    id_rows = np.concatenate([rows, np.repeat(rows, [len(concept.alt_ids) for concept in concepts])])
    by_id = KeyIndex.of(text_hashes(map(comparable_id, ids)), id_rows)
    hierarchy, outside = _hierarchy(concepts, by_id)
    arrays = {
        **Strings.of_texts(concept.id for concept in concepts).arrays("ids"),
        **Strings.of_texts(ID_SEPARATOR.join(concept.alt_ids) for concept in concepts).arrays("alt_ids"),
        **Strings.of_texts(ID_SEPARATOR.join(concept.xrefs) for concept in concepts).arrays("xrefs"),
        **Strings.of_texts(concept.definition for concept in concepts).arrays("definitions"),
        **Ragged.of(map(type_numbers.__getitem__, concept.types) for concept in concepts).arrays("types"),
        **by_id.arrays("by_id"),
        **hierarchy.arrays(),
        **synonym_arrays,
    }
    return arrays, {
        "parent_links": len(hierarchy.parents.values),
        "unknown_parents": outside,
        "types": type_counts,
        "name_sources": name_sources,
        "xref_sources": dict(xref_counts.most_common()),
    }


def _hierarchy(concepts: list[Concept], by_id: KeyIndex) -> tuple[Hierarchy, int]:
    """The links between these concepts, and how many more were to a parent that is not among them."""
    ids = [parent for concept in concepts for parent in concept.parents]
    children = np.repeat(np.arange(len(concepts)), [len(concept.parents) for concept in concepts])
    keys = text_hashes(map(comparable_id, ids))
    places, parents = by_id.find(keys, 1)
    # Where `MESH:1` and `OMIM:1` are both concepts, the one that is written the same is meant.
    matches = by_id.find(keys, 2)[0]
    if len(ambiguous := matches[1:][matches[1:] == matches[:-1]]):
        rows = {concept.id: row for row, concept in enumerate(concepts)}
        for place, found in zip(ambiguous.tolist(), places.searchsorted(ambiguous).tolist(), strict=True):
            parents[found] = rows.get(ids[place], parents[found])
    return Hierarchy.of(children[places], parents, len(concepts)), len(ids) - len(places)


def _synonym_arrays(concepts: list[Concept], origin: str | None) -> tuple[Arrays, dict[str, int]]:
    """With the arrays, how many names each source lent, in the order of the sources' numbers."""
    synonyms: list[str] = []
    counts = array("i")
    uses: dict[int, int] = {}
    labelled, kinds, sources = array("i"), array("B"), array("i")  # of the concepts whose labels are not the usual
    source_numbers = {"": 0}
    for concept in progress(concepts, "Compiling concepts", "concepts"):
        mentions = dict(concept.mentions)
        texts = [text for text in dict.fromkeys((*concept.names, *mentions)) if text.strip()]
        if not texts:
            raise InputError(f"the concept {concept.id} has no name", origin)
        if mentions:
            uses |= {row: mentions[text] for row, text in enumerate(texts, len(synonyms)) if text in mentions}
        if mentions or not concept.has_usual_labels:
            labels = concept.labels()
            labelled.extend(range(len(synonyms), len(synonyms) + len(texts)))
            for text in texts:
                kind, source = labels.get(text) or ("exact", CORPUS_SOURCE)
                kinds.append(_KIND_NUMBERS[kind])
                sources.append(source_numbers.setdefault(source, len(source_numbers)))
        synonyms += texts
        counts.append(len(texts))
    if not 0 < len(synonyms) <= MAX_NAMES:
        raise InputError(f"a vocabulary needs 1 to {MAX_NAMES:,} names, and this one has {len(synonyms):,}", origin)
    if len(source_numbers) - 1 > MAX_NAME_SOURCES:
        raise InputError(f"the names come from more than {MAX_NAME_SOURCES:,} sources, which is the limit", origin)
    first_synonym = offsets_of(np.asarray(counts))
    synonym_uses, synonym_sources = np.zeros(len(synonyms), np.int32), np.zeros(len(synonyms), np.uint16)
    synonym_kinds = usual_kinds(first_synonym)
    synonym_uses[list(uses)] = list(uses.values())
    synonym_kinds[np.asarray(labelled)], synonym_sources[np.asarray(labelled)] = kinds, sources
    lent = np.bincount(np.asarray(sources), minlength=1).tolist()
    return {
        **Strings.of_texts(synonyms).arrays("synonyms"),
        "first_synonym": first_synonym,
        "synonym_concepts": np.repeat(np.arange(len(concepts), dtype=np.int32), counts),
        "synonym_uses": synonym_uses,
        "synonym_kinds": synonym_kinds,
        "synonym_sources": synonym_sources,
    }, {source: lent[number] for source, number in source_numbers.items() if source}


def _name_arrays(synonyms: Strings) -> Arrays:
    rows: dict[str, int] = {}
    synonym_names, hashes, loose_hashes = array("i"), array("Q"), array("Q")
    for synonym in progress(synonyms, "Normalising names", "names"):
        name = normalize(synonym) or synonym
        if name not in rows:
            rows[name] = len(rows)
            hashes.append(text_hash(name))
            loose_hashes.append(text_hash(loosen(name)))
        synonym_names.append(rows[name])
    return {
        **Strings.of_texts(rows).arrays("names"),
        **Ragged.grouping(np.asarray(synonym_names), len(rows)).arrays("name_synonyms"),
        **KeyIndex.of(np.asarray(hashes)).arrays("by_name"),
        **KeyIndex.of(np.asarray(loose_hashes)).arrays("by_loose_name"),
        "synonym_names": np.asarray(synonym_names),
    }
