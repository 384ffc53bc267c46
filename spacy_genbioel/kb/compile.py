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
from .concept import Concept, comparable_id
from .ngrams import LexicalIndex
from .normalize import loosen, normalize
from .vocabulary import ID_SEPARATOR, Vocabulary, owner_counts

MAX_NAMES = 50_000_000


def compile_vocabulary(concepts: Iterable[Concept], sources: Sequence[str] = ()) -> Vocabulary:
    """Compile, in memory, concepts whose ids are distinct."""
    arrays, type_counts = _concept_arrays(list(concepts), sources)
    arrays |= _name_arrays(Strings.stored(arrays, "synonyms"))
    fingerprint = xxhash.xxh3_128(repr(type_counts).encode())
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
        "types": type_counts,
    }
    return Vocabulary(arrays | LexicalIndex.build(names).arrays(), facts)


def _concept_arrays(concepts: list[Concept], sources: Sequence[str]) -> tuple[Arrays, dict[str, int]]:
    synonyms: list[str] = []
    counts = array("i")
    uses: dict[int, int] = {}
    for concept in progress(concepts, "Compiling concepts", "concepts"):
        mentions = dict(concept.mentions)
        texts = [text for text in dict.fromkeys((*concept.names, *mentions)) if text.strip()]
        if not texts:
            raise InputError(f"the concept {concept.id} has no name", ", ".join(sources) or None)
        if mentions:
            uses |= {row: mentions[text] for row, text in enumerate(texts, len(synonyms)) if text in mentions}
        synonyms += texts
        counts.append(len(texts))
    if not 0 < len(synonyms) <= MAX_NAMES:
        cause = f"a vocabulary needs 1 to {MAX_NAMES:,} names, and this one has {len(synonyms):,}"
        raise InputError(cause, ", ".join(sources) or None)
    synonym_uses = np.zeros(len(synonyms), np.int32)
    synonym_uses[list(uses)] = list(uses.values())

    type_counts = dict(sorted(Counter(name for concept in concepts for name in concept.types).items()))
    type_numbers = {name: number for number, name in enumerate(type_counts)}
    # Main ids are filed first, so that they win over another concept's alternate id.
    ids = [concept.id for concept in concepts] + [alt for concept in concepts for alt in concept.alt_ids]
    rows = np.arange(len(concepts), dtype=np.int32)
    id_rows = np.concatenate([rows, np.repeat(rows, [len(concept.alt_ids) for concept in concepts])])
    return {
        **Strings.of_texts(concept.id for concept in concepts).arrays("ids"),
        **Strings.of_texts(ID_SEPARATOR.join(concept.alt_ids) for concept in concepts).arrays("alt_ids"),
        **Strings.of_texts(concept.definition for concept in concepts).arrays("definitions"),
        **Ragged.of(map(type_numbers.__getitem__, concept.types) for concept in concepts).arrays("types"),
        **KeyIndex.of(text_hashes(map(comparable_id, ids)), id_rows).arrays("by_id"),
        **Strings.of_texts(synonyms).arrays("synonyms"),
        "first_synonym": offsets_of(np.asarray(counts)),
        "synonym_concepts": np.repeat(rows, counts),
        "synonym_uses": synonym_uses,
    }, type_counts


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
