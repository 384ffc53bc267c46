"""Which of other vocabularies' names the shipped MeSH takes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy_genbioel.kb import Concept
from spacy_genbioel.kb.merge import enrich
from spacy_genbioel.kb.normalize import loosen, normalize

_SHORTEST_NAME = 3  # the drug table also has pieces of names that were cut at "&"
_LONGEST_NAME = 60  # longer ones are systematic chemical names, which texts do not use
_SHORT_FORM = re.compile(r"(?=(?:[^A-Z]*[A-Z]){2})(?!.*[a-z]{3})[A-Za-z0-9/-]{2,10}")
_FORMULA = re.compile(r"(?=.*\d)(?:[A-Z][a-z]?|[\d.()+*-]|\)n)+")
_NO_NAME = re.compile(
    r"\((?:disorder|finding|disease|morphologic abnormality)\)|\bNOS\b|\[(?:Ambiguous|[A-Z])\]|\bunspecified\b"
)


class Lender(NamedTuple):
    name: str
    terms: list[tuple[Concept, list[str]]]  # each with the MeSH ids that it cites
    is_nlm: bool = False
    cites_loosely: bool = False  # whether it cites the nearest heading where none is equivalent


Owners = dict[str, set[str]]  # the MeSH concepts that have a name, or a plural or reordering of it


def _key(name: str) -> str:
    return loosen(normalize(name))


def equivalents(lender: Lender, owners: Owners, ids: set[str]) -> Iterator[tuple[str, Concept]]:
    """The pairs of a MeSH id and a term that mean the same.

    A cross-reference counts if the term is the only one citing the heading whose own name is among the heading's. A
    careful lender's also counts if it is one to one, the two share any name, and the term's own is no other heading's.
    """
    citing = defaultdict(list)
    for term, cited in lender.terms:
        for mesh_id in ids.intersection(cited):
            citing[mesh_id].append((term, len(set(cited))))
    for mesh_id, terms in sorted(citing.items()):
        named = [term for term, _ in terms if mesh_id in owners.get(_key(term.canonical_name), ())]
        first, citations = terms[0]
        is_one_to_one = len(terms) == citations == 1
        shares_a_name = any(mesh_id in owners.get(_key(name), ()) for name in first.names)
        if len(named) == 1:
            yield mesh_id, named[0]
        elif is_one_to_one and shares_a_name and not lender.cites_loosely and _key(first.canonical_name) not in owners:
            yield mesh_id, first


def _kind(name: str, kind: str, mesh_id: str, lender: Lender) -> str | None:
    """What a name is borrowed as, or None for one that would mislead more often than help."""
    length = len(normalize(name))
    if length < _SHORTEST_NAME:
        return None
    if lender.is_nlm:
        return kind
    if length > _LONGEST_NAME or _NO_NAME.search(name) or (lender.name == "ChEBI" and _FORMULA.fullmatch(name)):
        return None
    if not _SHORT_FORM.fullmatch(name):
        return kind
    # In a text, three letters hardly ever stand for a supplementary record's rare syndrome or compound.
    return "abbreviation" if length > 3 or mesh_id.startswith("D") else None


def borrow(mesh: list[Concept], lenders: list[Lender], is_word: Callable[[str], bool]) -> list[Concept]:
    """Add the names of equivalent terms, less everyday words and the names that another concept has from NLM."""
    owners: Owners = defaultdict(set)
    had = {concept.id: set(map(normalize, concept.names)) for concept in mesh}
    for mesh_id, names in had.items():
        for name in names:
            owners[loosen(name)].add(mesh_id)
    own = {concept.id: concept.names for concept in mesh}
    for lender in lenders:
        loans = []
        for mesh_id, term in equivalents(lender, owners, set(had)):
            kinds, own_words = {}, [set(_key(name).split()) for name in own[mesh_id]]
            for name, given in zip(term.names, term.kinds, strict=True):
                key, kind = _key(name), _kind(name, given, mesh_id, lender)
                if not kind or normalize(name) in had[mesh_id] or owners.get(key, set()) - {mesh_id} or is_word(name):
                    continue
                # A name that only leaves out some of MeSH's words is found anyway, and is often a broader thing's.
                if lender.is_nlm or not any(words.issuperset(key.split()) for words in own_words):
                    had[mesh_id].add(normalize(name))
                    kinds[name] = kind
            xrefs = (term.id,) if term.id else ()
            loans.append(Concept(mesh_id, tuple(kinds), xrefs=xrefs, kinds=tuple(kinds.values())))
        mesh = enrich(mesh, loans, lender.name)
        for loan in loans if lender.is_nlm else ():
            for name in loan.names:
                owners[_key(name)].add(loan.id)
    return mesh
