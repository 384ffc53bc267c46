"""GA4GH Phenopackets, version 2, as JSON: one for each document, with what its patient has and has not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..core.errors import InputError
from ..core.output import is_stream, writing_folder
from ..kb import Vocabulary
from ..mentions.assertion import ABSENT, FAMILY, POSSIBLE
from .concepts import Finding, findings_of
from .document import Document
from .file_names import Names, file_name
from .jsonl import dump_json

_OBO = "http://purl.obolibrary.org/obo/"
_ORDO = "http://www.orpha.net/ORDO/Orphanet_"
# HPO's root and its branches that hold no phenotypes: inheritance, modifiers, frequency, history and the like.
_HPO_OTHER = {"HP:0000005", "HP:0012823", "HP:0040279", "HP:0032443", "HP:0032223", "HP:0020228"}
_HPO_ROOTS = {"HP:0000001", "HP:0000118"}
_LEFT_OUT = {POSSIBLE: "concepts that are only possible", FAMILY: "relatives' concepts"}

Packet = dict[str, Any]


class _Ontology(NamedTuple):
    name: str
    is_diseases: bool = False
    url: str = ""  # for one that the OBO Foundry does not publish
    iri_prefix: str = ""


_ONTOLOGIES = {
    "HP": _Ontology("Human Phenotype Ontology"),
    "MP": _Ontology("Mammalian Phenotype Ontology"),
    "SYMP": _Ontology("Symptom Ontology"),
    "MONDO": _Ontology("Mondo Disease Ontology", True),
    "DOID": _Ontology("Human Disease Ontology", True),
    "OMIM": _Ontology("Online Mendelian Inheritance in Man", True, "https://www.omim.org", "https://omim.org/entry/"),
    "ORPHA": _Ontology("Orphanet Rare Disease Ontology", True, "https://www.orpha.net", _ORDO),
    "Orphanet": _Ontology("Orphanet Rare Disease Ontology", True, "https://www.orpha.net", _ORDO),
}


def _prefix(concept_id: str) -> str:
    return concept_id.rpartition(":")[0]


def _resource(prefix: str) -> dict[str, str]:
    ontology = _ONTOLOGIES[prefix]
    return {
        "id": prefix.lower(),
        "name": ontology.name,
        "url": ontology.url or f"{_OBO}{prefix.lower()}.owl",
        "version": "unknown",  # the schema wants one, and a compiled vocabulary does not record its release
        "namespacePrefix": prefix,
        "iriPrefix": ontology.iri_prefix or f"{_OBO}{prefix}_",
    }


class Packets:
    def __init__(self, kb: Vocabulary, lost: Counter[str]) -> None:
        self._kb, self._lost, self._names = kb, lost, Names()
        prefixes = (_prefix(kb.ids[row]) for row in range(len(kb)))
        if not (first := next((prefix for prefix in prefixes if prefix in _ONTOLOGIES), None)):
            raise InputError(
                f"--format phenopacket needs a vocabulary of phenotypes or diseases, with ids from "
                f"{', '.join(_ONTOLOGIES)}: pass --kb hp.obo. --format concepts takes any vocabulary"
            )
        self._own_prefix = first
        self._created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _fits(self, concept_id: str) -> bool:
        if _prefix(concept_id) not in _ONTOLOGIES or concept_id not in self._kb or concept_id in _HPO_ROOTS:
            return False
        return _HPO_OTHER.isdisjoint({concept_id, *self._kb.ancestors(concept_id)})

    def _terms(self, document: Document) -> list[Finding]:
        """A finding that was ever present is present, and so is every broader term, which cannot be excluded."""
        own = []
        for finding in findings_of(document, self._kb):
            if not self._fits(finding.id):
                self._lost["concepts that are neither phenotypes nor diseases"] += 1
            elif finding.assertion in _LEFT_OUT:
                self._lost[_LEFT_OUT[finding.assertion]] += 1
            else:
                own.append(finding)
        present = {one.id for one in own if one.assertion != ABSENT}
        implied = present.union(*map(self._kb.ancestors, present))
        kept = [one for one in own if one.assertion != ABSENT or one.id not in implied]
        self._lost["absent concepts that are also present"] += len(own) - len(kept)
        return list({one.id: one for one in kept}.values())

    def _meta_data(self, prefixes: Iterable[str]) -> dict[str, Any]:
        return {
            "created": self._created,
            "createdBy": "spacy-genbioel",
            "resources": list(map(_resource, dict.fromkeys([*prefixes] or [self._own_prefix]))),
            "phenopacketSchemaVersion": "2.0",
        }

    def of(self, document: Document) -> Packet:
        name, terms = self._names.take(document.id or "document"), self._terms(document)
        self._lost["document ids that were numbered"] += name != document.id
        packet: Packet = {"id": name, "subject": {"id": name}, "phenotypicFeatures": []}
        for term in terms:
            field, key = (
                ("diseases", "term") if _ONTOLOGIES[_prefix(term.id)].is_diseases else ("phenotypicFeatures", "type")
            )
            excluded = {"excluded": True} if term.assertion == ABSENT else {}
            packet.setdefault(field, []).append({key: {"id": term.id, "label": term.name}} | excluded)
        return packet | {"metaData": self._meta_data(_prefix(term.id) for term in terms)}

    def write_cohort(self, packets: Iterator[Packet], stream: TextIO) -> None:
        prefixes: dict[str, None] = {}
        stream.write('{"id": "cohort", "members": [')
        for number, packet in enumerate(packets):
            prefixes |= dict.fromkeys(one["namespacePrefix"] for one in packet["metaData"]["resources"])
            stream.write("," * bool(number) + "\n" + dump_json(packet))
        stream.write(f'\n], "metaData": {dump_json(self._meta_data(prefixes))}}}\n')


def is_folder_of_packets(output: Path | None) -> bool:
    return output is not None and (output.is_dir() or not (output.suffix or output.is_file() or is_stream(output)))


def write_packet_folder(documents: Iterable[Document], folder: Path, packets: Packets) -> None:
    names = Names()
    with writing_folder(folder, None) as scratch:
        for packet in map(packets.of, documents):
            path = scratch / f"{names.take(file_name(packet['id']))}.json"
            path.write_text(dump_json(packet) + "\n", encoding="utf-8")


def write_packets(documents: Iterable[Document], stream: TextIO, packets: Packets, as_one_value: bool) -> None:
    """A packet a line or, where the whole must be one JSON value and there are several, a cohort."""
    made = map(packets.of, documents)
    first = list(islice(made, 2))
    if as_one_value and len(first) != 1:
        packets.write_cohort(chain(first, made), stream)
    else:
        stream.writelines(dump_json(packet) + "\n" for packet in chain(first, made))
