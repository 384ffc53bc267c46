"""A linked concept's codes in other vocabularies, for an output's columns."""

import re
from collections.abc import Iterable

from ..core.errors import InputError
lazy from ..kb import Vocabulary

_SOURCES_LISTED = 20
_SPELLINGS = {
    "UMLS": "UMLSCUI CUI",
    "MESH": "MSH",
    "SNOMEDCT": "SNOMEDCTUS SNOMED SCTID",
    "NCIT": "NCI",
    "OMIM": "MIM",
    "ORPHANET": "ORPHA ORDO",
    "MEDDRA": "MDR",
    "LOINC": "LNC",
}
_USUAL = {spelling: usual for usual, others in _SPELLINGS.items() for spelling in others.split()}


def _source_key(source: str) -> str:
    """`ICD-10-CM` is `icd10cm`, and `SNOMEDCT_US_2023_03_01` is `SCTID`."""
    key = re.sub(r"[\W_]+", "", re.sub(r"_\d{4}_\d\d_\d\d$", "", source)).upper()
    return _USUAL.get(key, key)


class CrossReferences:
    def __init__(self, kb: Vocabulary, sources: Iterable[str]) -> None:
        self.sources = tuple(dict.fromkeys(sources))
        self._kb = kb
        self._keys = {source: _source_key(source) for source in kb.facts["xref_sources"]}
        for source in self.sources:
            if _source_key(source) not in self._keys.values():
                raise InputError(f"--xrefs {source}: {self._what_there_is(source)}")

    def _what_there_is(self, wanted: str) -> str:
        counts = self._kb.facts["xref_sources"]
        if not counts:
            return "the vocabulary has no cross-references; an ontology has them, unless version 0.1 compiled it"
        ordered = sorted(
            counts, key=lambda source: (self._keys[source][:3] != _source_key(wanted)[:3], -counts[source])
        )
        listed = ", ".join(f"{source} ({counts[source]:,})" for source in ordered[:_SOURCES_LISTED])
        more = f" and {len(ordered) - _SOURCES_LISTED} more" * (len(ordered) > _SOURCES_LISTED)
        return f"the vocabulary has no cross-reference to that source; it has {listed}{more}"

    def of(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """For each source, the codes of these concepts."""
        xrefs = [xref.partition(":") for one in ids if one in self._kb for xref in self._kb[one].xrefs]
        return {
            source: list(dict.fromkeys(code for own, _, code in xrefs if self._keys.get(own) == key))
            for source, key in zip(self.sources, map(_source_key, self.sources), strict=True)
        }

    def cells(self, concept_id: str) -> list[str]:
        return ["|".join(codes) for codes in self.of([concept_id]).values()]
