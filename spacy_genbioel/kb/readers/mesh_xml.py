"""NLM's MeSH XML: descriptors and supplementary concept records."""

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.files import xml_elements
from ..concept import Concept
from .options import ReadOptions

# A supplementary record has no place in the tree, but its class says which category it would be in.
_CLASS_CATEGORIES = {"1": "D", "2": "E", "3": "C", "4": "B", "5": "M", "6": "A"}


def read_mesh_xml(path: Path, options: ReadOptions) -> Iterator[Concept]:
    for number, record in enumerate(xml_elements(path, {"DescriptorRecord", "SupplementalRecord"}), 1):
        kind = "Descriptor" if record.tag == "DescriptorRecord" else "SupplementalRecord"
        mesh_id = record.findtext(f"{kind}UI", "").strip()
        terms = record.findall(f"{kind}Name/String") + record.findall("ConceptList/Concept/TermList/Term/String")
        names = tuple(name for term in terms if (name := " ".join((term.text or "").split())))
        if not mesh_id or not names:
            raise InputError(f"record {number} lacks its {kind}UI or its name", path)
        types = {(place.text or "").strip()[:1] for place in record.findall("TreeNumberList/TreeNumber")}
        types.add(_CLASS_CATEGORIES.get(record.get("SCRClass", ""), ""))
        note = record.findtext("ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote") or record.findtext("Note", "")
        yield Concept(mesh_id, names, types=tuple(sorted(types - {""})), definition=" ".join(note.split()))
