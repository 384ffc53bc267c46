"""NLM's MeSH XML: descriptors and supplementary concept records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from ...core.errors import InputError
from ...core.files import Source, xml_elements
from ..concept import Concept
from .entries import LeftOut, Name, distinct, make_concept
from .options import ReadOptions

# A supplementary record has no place in the tree, but its class says which category it would be in.
_CLASS_CATEGORIES = {"1": "D", "2": "E", "3": "C", "4": "B", "5": "M", "6": "A"}
_SHORT_FORMS = ("ABB", "ACR")  # ABX and ACX only hold one
# How the second concept of a relation stands to the first, and the first to the second.
_RELATIONS = {"NRW": ("narrow", "broad"), "BRD": ("broad", "narrow")}
_REGISTRIES = {
    "CAS": re.compile(r"(\d+-\d\d-\d)"),
    "UNII": re.compile(r"([A-Z0-9]{10})"),
    "EC": re.compile(r"EC ([\d.-]+)"),
    "NCBITaxon": re.compile(r"txid(\d+)"),
}


def _text(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())


def _kind(concept: Element, preferred_id: str) -> str:
    """A record gathers several of MeSH's own concepts, and says how each stands to its preferred one."""
    for relation in concept.iterfind("ConceptRelationList/ConceptRelation"):
        ends = (_text(relation, "Concept1UI"), _text(relation, "Concept2UI"))
        if preferred_id in ends and (kinds := _RELATIONS.get(relation.get("RelationName", ""))):
            return kinds[ends.index(preferred_id)]
    return "related"


def _names(record: Element, preferred: Element) -> Iterator[Name]:
    preferred_id = _text(preferred, "ConceptUI")
    for concept in record.iterfind("ConceptList/Concept"):
        kind = "exact" if concept is preferred else _kind(concept, preferred_id)
        for term in concept.iterfind("TermList/Term"):
            yield _text(term, "String"), "abbreviation" if term.get("LexicalTag") in _SHORT_FORMS else kind


def _registry_codes(concept: Element) -> Iterator[str]:
    for number in concept.iter("RegistryNumber"):
        for registry, pattern in _REGISTRIES.items():
            if match := pattern.fullmatch(_text(number, ".")):
                yield f"{registry}:{match[1]}"


def _concept(record: Element, places: list[str]) -> Concept:
    kind = "Descriptor" if record.tag == "DescriptorRecord" else "SupplementalRecord"
    concepts = record.findall("ConceptList/Concept")
    preferred = max(concepts, key=lambda concept: concept.get("PreferredConceptYN") == "Y", default=Element(""))
    headings = record.iterfind("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo")
    return make_concept(
        _text(record, f"{kind}UI"),
        [(_text(record, f"{kind}Name/String"), "preferred"), *_names(record, preferred)],
        types=sorted({place[0] for place in places} | {_CLASS_CATEGORIES.get(record.get("SCRClass", ""), "")}),
        definition=_text(preferred, "ScopeNote") or _text(record, "Note"),
        parents=[_text(heading, "DescriptorUI").lstrip("*") for heading in headings],  # * marks the main one
        xrefs=_registry_codes(preferred),
    )


def read_mesh_xml(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    records = []
    for number, record in enumerate(xml_elements(source, {"DescriptorRecord", "SupplementalRecord"}), 1):
        places = list(distinct(_text(place, ".") for place in record.iterfind("TreeNumberList/TreeNumber")))
        concept = _concept(record, places)
        if not concept.id or not concept.names:
            raise InputError(f"record {number} lacks its UI or its name", source)
        records.append((concept, places))
    if not records:
        cause = (
            "holds no MeSH descriptors or supplementary records, the only vocabulary that is read from XML; get an OWL "
            "ontology as OBO or OBO Graph JSON, and give annotated text to --corpus"
        )
        raise InputError(cause, source)
    owners = {place: concept.id for concept, places in records for place in places}
    for concept, places in records:
        parents = distinct((owners.get(place.rpartition(".")[0], "") for place in places), concept.id)
        yield replace(concept, parents=parents) if parents else concept
