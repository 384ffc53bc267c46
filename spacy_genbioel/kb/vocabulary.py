"""The compiled vocabulary."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core.arrays import Arrays, KeyIndex, Ragged, Strings, text_digest, text_hashes
from ..core.kernels import frozen
from ..core.output import writing_folder
from .concept import KINDS, Concept, comparable_id
from .consistency import check_vocabulary
from .hierarchy import Hierarchy
from .ngrams import LexicalIndex
from .normalize import loosen
from .store import Index, open_arrays, save_arrays

RECORD = "vocabulary.json"
KIND = "vocabulary"
ID_SEPARATOR = "\x1f"


class Vocabulary:
    """Concepts, looked up by id as `kb["D009203"]`.

    Inside, a *synonym* is one concept's name as its source wrote it, and a *name* is a distinct
    normalised string, which several synonyms of several concepts can share. All three are row numbers.
    `parents` and `children` list rows for each concept. `synonym_kinds` indexes `KINDS`, and `synonym_sources` indexes
    `name_sources`, where 0 is the vocabulary's own.
    """

    def __init__(self, arrays: Arrays, facts: dict[str, Any], folder: Path | None = None) -> None:
        if "parents" not in arrays:
            arrays, facts = _with_defaults(arrays, facts)
        self._arrays = arrays = {name: frozen(values) for name, values in arrays.items()}
        self.facts = facts
        self.folder = folder
        self.ids = Strings.stored(arrays, "ids")
        self.concept_types = Ragged.stored(arrays, "types")
        self.first_synonym = arrays["first_synonym"]
        self.synonyms = Strings.stored(arrays, "synonyms")
        self.synonym_concepts = arrays["synonym_concepts"]
        self.synonym_names = arrays["synonym_names"]
        self.synonym_uses = arrays["synonym_uses"]
        self.synonym_sources = arrays["synonym_sources"]
        self.name_sources = ["", *facts["name_sources"]]
        self.hierarchy = Hierarchy.stored(arrays)
        self.parents, self.children = self.hierarchy.parents, self.hierarchy.children
        self.names = Strings.stored(arrays, "names")
        self.name_synonyms = Ragged.stored(arrays, "name_synonyms")
        self.lexical = LexicalIndex.stored(self.names, arrays)
        self._alt_ids = Strings.stored(arrays, "alt_ids")
        self._xrefs = Strings.stored(arrays, "xrefs")
        self._definitions = Strings.stored(arrays, "definitions")
        self._by_id = KeyIndex.stored(arrays, "by_id")
        self._by_name = KeyIndex.stored(arrays, "by_name")
        self._by_loose_name = KeyIndex.stored(arrays, "by_loose_name")

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*open_arrays(folder, RECORD, check_vocabulary), folder.resolve())

    def save(self, folder: str | PathLike[str], indexes: Mapping[str, Index] | None = None) -> None:
        """Write a compiled folder, with a folder inside it for each of `indexes`."""
        with writing_folder(Path(folder), KIND) as scratch:
            save_arrays(scratch, RECORD, self._arrays | {"synonym_kinds": self.synonym_kinds}, self.facts)
            for name, index in (indexes or {}).items():
                index.save(scratch / name, self.fingerprint)

    @cached_property
    def synonym_kinds(self) -> np.ndarray:
        stored = self._arrays.get("synonym_kinds")
        return frozen(usual_kinds(self.first_synonym)) if stored is None else stored

    @property
    def fingerprint(self) -> str:
        """Equal for vocabularies with the same content."""
        return self.facts["fingerprint"]

    @property
    def types(self) -> list[str]:
        return list(self.facts["types"])

    @property
    def holds_mentions(self) -> bool:
        """Whether some names came from annotated text, which may be a patient's."""
        return self.facts["annotated_mentions"] > 0

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Concept]:
        return map(self.concept, range(len(self)))

    def __contains__(self, concept_id: str) -> bool:
        return self.row_of(concept_id) is not None

    def __getitem__(self, concept_id: str) -> Concept:
        return self.concept(self.row(concept_id))

    def ancestors(self, concept_id: str) -> set[str]:
        """The ids of a concept's parents, of theirs, and so on."""
        return set(self.ids.texts(self.hierarchy.ancestors(self.row(concept_id))))

    def descendants(self, concept_id: str) -> set[str]:
        """The ids of a concept's children, of theirs, and so on."""
        return set(self.ids.texts(self.hierarchy.under(self.row(concept_id))[1:]))

    def row(self, concept_id: str) -> int:
        """`row_of`, for an id that must be there."""
        row = self.row_of(concept_id)
        if row is None:
            raise KeyError(concept_id)
        return row

    def row_of(self, concept_id: str) -> int | None:
        """The concept with this id or, failing that, with this alternate id."""
        rows = self.rows_of(concept_id)
        return next((row for row in rows if self.ids[row] == concept_id), rows[0] if rows else None)

    def reference(self, row: int) -> str:
        """How a model refers to a concept: by its name too, since two local vocabularies can use the same ids."""
        return f"{text_digest(self.names[self.names_of(row)[0]])} {self.ids[row]}"

    def referred_to(self, reference: str) -> int | None:
        name_hash, _, concept_id = reference.partition(" ")
        row = self.row_of(concept_id)
        names = [] if row is None else self.names.texts(self.names_of(row))
        return row if name_hash in map(text_digest, names) else None

    def rows_of(self, concept_id: str) -> list[int]:
        """Every concept that answers to this id."""
        return self._by_id.find(text_hashes([comparable_id(concept_id)]))[1].tolist()

    def concept(self, row: int) -> Concept:
        start, end = self.first_synonym[row : row + 2].tolist()
        texts, uses = self.synonyms.texts(np.arange(start, end)), self.synonym_uses[start:end].tolist()
        types, kinds = self.types, self._arrays.get("synonym_kinds")
        return Concept(
            self.ids[row],
            tuple(texts),
            _split_ids(self._alt_ids[row]),
            tuple(types[number] for number in self.concept_types.row(row).tolist()),
            self._definitions[row],
            tuple((text, count) for text, count in zip(texts, uses, strict=True) if count),
            tuple(map(self.ids.__getitem__, self.parents.row(row).tolist())),
            _split_ids(self._xrefs[row]),
            () if kinds is None else tuple(map(KINDS.__getitem__, kinds[start:end].tolist())),
            tuple(map(self.name_sources.__getitem__, self.synonym_sources[start:end].tolist())),
        )

    def names_of(self, row: int) -> np.ndarray:
        """A concept's distinct names, the canonical one first."""
        names = self.synonym_names[self.first_synonym[row] : self.first_synonym[row + 1]]
        return np.fromiter(dict.fromkeys(names.tolist()), np.int64)

    def first_synonyms_of(self, names: np.ndarray) -> np.ndarray:
        return self.name_synonyms.values[self.name_synonyms.offsets[names]]

    def exact_names(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The names that equal normalised texts, as (place in `texts`, name)."""
        return self._by_name.find(text_hashes(texts))

    def loose_names(self, texts: list[str], most: int) -> tuple[np.ndarray, np.ndarray]:
        """The names that are plurals or reorderings of normalised texts, as (place in `texts`, name)."""
        return self.names_by_loose_key(map(loosen, texts), most)

    def names_by_loose_key(self, keys: Iterable[str], most: int) -> tuple[np.ndarray, np.ndarray]:
        return self._by_loose_name.find(text_hashes(keys), most)

    def most_shared_names(self, count: int) -> dict[str, list[str]]:
        """The names that the most concepts have, with those concepts' ids."""
        owners = owner_counts(self.synonym_names, self.synonym_concepts)
        names = [name for name in np.argsort(-owners, kind="stable")[:count] if owners[name] > 1]
        concepts = (np.unique(self.synonym_concepts[self.name_synonyms.row(name)]) for name in names)
        return {self.names[name]: self.ids.texts(rows) for name, rows in zip(names, concepts, strict=True)}


def _split_ids(joined: str) -> tuple[str, ...]:
    return tuple(filter(None, joined.split(ID_SEPARATOR)))


def usual_kinds(first_synonym: np.ndarray) -> np.ndarray:
    """Each concept's first synonym is preferred, and the rest are exact."""
    kinds = np.full(first_synonym[-1], KINDS.index("exact"), np.uint8)
    kinds[first_synonym[:-1]] = KINDS.index("preferred")
    return kinds


def _with_defaults(arrays: Arrays, facts: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
    """Format 1 has no hierarchy, cross-references or borrowed names. The system maps zeros without touching them."""
    offsets = np.zeros(len(arrays["first_synonym"]), np.int64)
    no_rows = Ragged(np.zeros(0, np.int32), offsets)
    arrays = arrays | Hierarchy(no_rows, no_rows).arrays() | Strings(np.zeros(0, np.uint8), offsets).arrays("xrefs")
    arrays["synonym_sources"] = np.zeros(len(arrays["synonym_names"]), np.uint16)
    return arrays, facts | {"parent_links": 0, "unknown_parents": 0, "name_sources": {}, "xref_sources": {}}


def owner_counts(synonym_names: np.ndarray, synonym_concepts: np.ndarray) -> np.ndarray:
    """For each name, how many concepts have it."""
    pairs = np.sort(synonym_names.astype(np.int64) << 32 | synonym_concepts)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32)
