"""The links as a mapping set in SSSOM's TSV form, whose subjects are literals: the column's distinct values."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import TextIO
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from ..corpora.document import one_line
from ..corpora.tabular import as_cell
from ..linking.link import REJECT
from .results import Result

PREFIX = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SSSOM = "https://w3id.org/sssom/"
_LOCAL = "local"
_BARE_IDS = {"MESH": re.compile(r"[CD](?:\d{6}|\d{9})"), "UMLS": re.compile(r"C\d{7}")}
_OBO_WITHOUT_SEVEN_DIGITS = ("chebi", "doid", "ncbitaxon", "ncit", "pr")
_NAMESPACES = {
    "efo": "http://www.ebi.ac.uk/efo/EFO_",
    "mesh": "http://id.nlm.nih.gov/mesh/",
    "orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "umls": "https://uts.nlm.nih.gov/uts/umls/concept/",
    _LOCAL: "http://w3id.org/sssom/unknown_prefix/local/",
}
_HEADER = """subject_label subject_type predicate_id predicate_modifier object_id object_label mapping_justification
match_string confidence""".split()


class _Curies:
    """Ids as CURIEs, and the prefixes that they have used."""

    def __init__(self, bare_prefix: str | None) -> None:
        self.prefixes: dict[str, str] = {}
        self._bare_prefix = bare_prefix

    def of(self, concept_id: str) -> str:
        prefix, colon, code = concept_id.partition(":")
        if code.startswith("//"):
            cut = max(map(concept_id.rfind, "/#_")) + 1
            namespace, code = concept_id[:cut], concept_id[cut:]
            prefix = self.prefixes.setdefault(namespace, f"ns{len(self.prefixes) + 1}")
        else:
            if not (colon and PREFIX.fullmatch(prefix)):
                known = (name for name, form in _BARE_IDS.items() if form.fullmatch(concept_id))
                prefix, code = self._bare_prefix or next(known, _LOCAL), concept_id
            prefix = self.prefixes.setdefault(_namespace(prefix, code), prefix)
        return f"{prefix}:{quote(code)}" if prefix else concept_id


def _namespace(prefix: str, code: str) -> str:
    if prefix.lower() in _NAMESPACES:
        return _NAMESPACES[prefix.lower()]
    is_obo = prefix.lower() in _OBO_WITHOUT_SEVEN_DIGITS or re.fullmatch(r"0\d{6}", code)
    return f"http://purl.obolibrary.org/obo/{prefix}_" if is_obo else f"https://bioregistry.io/{prefix.lower()}:"


def _records(text: str, result: Result, curies: _Curies) -> Iterator[tuple[str, ...]]:
    # A concept that is only a part of the cell cannot stand for all of it.
    predicate = "skos:exactMatch" if result.mention == text and len(result.linked) == 1 else "skos:relatedMatch"
    justification = "semapv:ManualMappingCuration" if result.link.verdict else "semapv:CompositeMatching"
    for one in result.linked:
        concept = ("Not" * (result.link.verdict == REJECT), curies.of(one.id), one.canonical_name)
        matched = result.mention.replace("|", " ")  # which would make it a list
        yield text, "rdfs literal", predicate, *concept, justification, matched, f"{one.score:.2f}"


def write_sssom(values: Iterable[tuple[str, Result]], stream: TextIO, bare_prefix: str | None) -> None:
    """`bare_prefix` is for ids that have none."""
    curies = _Curies(bare_prefix)
    records = list(dict.fromkeys(record for text, result in values for record in _records(text, result, curies)))
    facts = {
        "mapping_set_id": f"{_SSSOM}mappings/{uuid5(NAMESPACE_URL, json.dumps(records))}",
        "license": f"{_SSSOM}license/unspecified",
        "mapping_tool": "spacy-genbioel",
        "mapping_tool_version": version("spacy-genbioel"),
    }
    if curies.prefixes:  # JSON's strings are YAML's too
        stream.write("#curie_map:\n")
        stream.writelines(f"#  {json.dumps(prefix)}: {json.dumps(uri)}\n" for uri, prefix in curies.prefixes.items())
    stream.writelines(f"#{key}: {json.dumps(value)}\n" for key, value in facts.items())
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerow(_HEADER)
    writer.writerows([as_cell(one_line(cell)) for cell in record] for record in records)
