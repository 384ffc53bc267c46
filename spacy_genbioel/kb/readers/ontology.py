"""An ontology's terms as concepts, whichever format they were written in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..concept import Concept
from .entries import LeftOut, Name, former_ids, is_code_of, make_concept
from .options import ReadOptions

SCOPES = ("exact", "related", "broad", "narrow")

_PREFIXED = re.compile(r"([A-Za-z][A-Za-z_]*)_(\d+)|([A-Za-z][A-Za-z0-9]*)_([^#]+)")
_WORDS = re.compile(r"[^\W_]+")

# Words of a synonym type's id or label. OMO:0003000 is "abbreviation", and OMO:0003012 "acronym".
_SHORT_FORM = {"abbreviation", "abbreviations", "abbrev", "acronym", "0003000", "0003012"}
_DISCOURAGED = {"formula", "obsolete", "deprecated", "dubious"}
_NO_NAME = {"mass", "charge", "smiles", "inchi", "inchikey"}

# What MONDO says of a cross-reference, in its `source` qualifiers.
_EQUIVALENT = re.compile(r":equivalent(?:To|Obsolete)\b", re.IGNORECASE)
_NOT_EQUIVALENT = re.compile(
    r"related|broad|narrow|(?:sub|super)ClassOf|sibling|includedEntry|otherHierarchy|ambiguous|closeMatch",
    re.IGNORECASE,
)
_MATCHES = {"exactMatch": True, "closeMatch": False, "relatedMatch": False, "broadMatch": False, "narrowMatch": False}


def local_name(identifier: str) -> str:
    return identifier[max(map(identifier.rfind, "/:#=_")) + 1 :]


def curie(identifier: str, idspaces: Mapping[str, str] | None = None) -> str:
    """One way to write an id: `EFO:0004340` for its IRI, and for `efo:EFO_0004340` where `efo` is an id space."""
    prefix, _, local = identifier.partition(":")
    iri = idspaces[prefix] + local if idspaces and prefix in idspaces else identifier
    if not iri.startswith(("http://", "https://")):
        return identifier
    *folders, last = iri.split("/")
    if len(folders) == 4 and folders[2] == "identifiers.org":
        return f"{folders[3].upper()}:{last}"
    match = _PREFIXED.fullmatch(last)
    return ":".join(filter(None, match.groups())) if match else identifier


def unless_thing(parent: str) -> str:
    """OWL puts every root under owl:Thing, which is no concept."""
    return "" if parent.endswith(("owl:Thing", "owl#Thing")) else parent


def synonym_kind(scope: str, synonym_type: str) -> str | None:
    """The kind of a synonym whose type has this id and label. ChEBI also files masses and structures as synonyms."""
    words = set(_WORDS.findall(synonym_type.casefold()))
    if words & _NO_NAME:
        return None
    return "abbreviation" if words & _SHORT_FORM else "related" if words & _DISCOURAGED else scope


@dataclass(slots=True)
class Term:
    id: str = ""
    labels: list[str] = field(default_factory=list)
    synonyms: list[Name] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    definition: str = ""
    parents: list[str] = field(default_factory=list)
    xrefs: dict[str, bool | None] = field(default_factory=dict)  # whether each is equivalent, where that is said
    matches: dict[str, bool] = field(default_factory=dict)  # the same from SKOS, by code: its IRIs have no one prefix
    obsolete: bool = False
    replaced_by: list[str] = field(default_factory=list)

    def add_synonym(self, text: str, kind: str | None) -> None:
        if kind and text.strip(". "):  # "." is ChEBI's formula for what has none
            self.synonyms.append((text, kind))

    def add_xref(self, xref: str, qualifiers: str) -> None:
        if xref:
            said = True if _EQUIVALENT.search(qualifiers) else False if _NOT_EQUIVALENT.search(qualifiers) else None
            self.xrefs[xref] = self.xrefs.get(xref) or said

    def add_property(self, predicate: str, value: str) -> None:
        name = local_name(predicate)
        if name in _MATCHES:
            self.matches[local_name(value)] = _MATCHES[name]
        elif name == "formula":
            self.add_synonym(value, "related")

    def codes(self, prefix: str) -> Iterator[tuple[str, bool | None]]:
        """The cross-references to a source, and whether each is said to be equivalent."""
        for xref, said in self.xrefs.items():
            if is_code_of(xref, prefix):
                yield xref, self.matches.get(local_name(xref)) if said is None else said


def _equivalents(terms: list[Term], prefix: str) -> dict[str, list[str]]:
    """Each term's codes in a source, less those that are only related to it.

    A code of which nothing is said counts, unless several terms cite it or the ontology marks most of its equivalents.
    """
    codes = [(term.id, code, said) for term in terms for code, said in term.codes(prefix)]
    citations = Counter(code for _, code, said in codes if said is not False)
    marks_them = 2 * sum(said is True for *_, said in codes) > len(codes)
    equivalents: dict[str, list[str]] = {}
    for term_id, code, said in codes:
        if said or (said is None and not marks_them and citations[code] == 1):
            equivalents.setdefault(term_id, []).append(code)
    return equivalents


def concepts_of(terms: Iterable[Term], options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    """Obsolete terms are left out; the ids of one become alternate ids of the term that replaced it."""
    live, successors = [], {}
    for term in terms:
        if term.obsolete:
            left_out["obsolete terms"] += 1
            if len(set(term.replaced_by)) == 1:
                successors.update(dict.fromkeys([term.id, *term.alt_ids], term.replaced_by[0]))
        elif term.labels or term.synonyms:
            live.append(term)
        else:  # imported terms are often bare ids
            left_out["terms without a name"] += 1
    successors.update((alt_id, term.id) for term in live for alt_id in term.alt_ids)
    former = former_ids(successors, {term.id for term in live})
    equivalents = _equivalents(live, options.codes_of) if options.codes_of else {}
    for term in live:
        labels = [(label, "exact" if place else "preferred") for place, label in enumerate(term.labels)]
        yield make_concept(
            term.id,
            labels + term.synonyms,
            alt_ids=term.alt_ids + former.get(term.id, []) + equivalents.get(term.id, []),
            types=term.types,
            definition=term.definition,
            parents=map(unless_thing, term.parents),
            xrefs=term.xrefs,
        )
