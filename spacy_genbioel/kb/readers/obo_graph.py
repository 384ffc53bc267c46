"""OBO Graph JSON."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...core.errors import InputError
from ...core.files import Source
from ..concept import Concept
from .entries import LeftOut
from .ontology import SCOPES, Term, concepts_of, curie, synonym_kind
from .options import ReadOptions

_SCOPES = {f"has{scope.title()}Synonym": scope for scope in SCOPES}
_IS_A = ("is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf")


def _text(holder: dict[str, Any], key: str) -> str:
    return str.strip(holder.get(key) or "")


def _properties(holder: dict[str, Any]) -> list[tuple[str, str]]:
    entries = (holder.get("meta") or {}).get("basicPropertyValues") or ()
    return [(_text(entry, "pred"), _text(entry, "val")) for entry in entries]


def _term(node: dict[str, Any], labels: dict[str, str]) -> Term:
    meta = node.get("meta") or {}
    term = Term(
        curie(_text(node, "id")),
        list(filter(None, [_text(node, "lbl")])),
        definition=_text(meta.get("definition") or {}, "val").replace("\n", " ").replace("\t", " "),
        obsolete=bool(meta.get("deprecated")),
    )
    if not term.id:
        raise KeyError("id")
    for synonym in meta.get("synonyms") or ():
        scope = _SCOPES.get(_text(synonym, "pred").rpartition("#")[2], "related")
        type_id = _text(synonym, "synonymType")
        described = f"{type_id.rpartition('/')[2]} {labels.get(type_id, '')}"
        term.add_synonym(_text(synonym, "val"), synonym_kind(scope, described))
    for xref in meta.get("xrefs") or ():
        term.add_xref(_text(xref, "val"), " ".join(value for _, value in _properties(xref)))
    for predicate, value in _properties(node):
        if predicate.endswith("hasAlternativeId"):
            term.alt_ids.append(curie(value))
        elif predicate.endswith("hasOBONamespace"):
            term.types.append(value)
        elif predicate.endswith("IAO_0100001"):  # "term replaced by"
            term.replaced_by.append(curie(value))
        else:
            term.add_property(predicate, value)
    return term


def _terms(graph: dict[str, Any], left_out: LeftOut) -> Iterator[Term]:
    nodes = graph.get("nodes") or ()
    labels = {node["id"]: _text(node, "lbl") for node in nodes}
    parents = defaultdict(list)
    in_hierarchy: set[str] = set()
    for edge in graph.get("edges") or ():
        if edge["pred"] in _IS_A:
            child, parent = curie(edge.get("sub") or edge["subj"]), curie(edge["obj"])
            parents[child].append(parent)
            in_hierarchy.update((child, parent))
    default_types = [value for predicate, value in _properties(graph) if predicate.endswith("default-namespace")]
    # Where classes are marked, a node with no type is only a label for something that the ontology refers to.
    types = [_text(node, "type").upper() for node in nodes]
    marks_classes = "CLASS" in types
    for node, node_type in zip(nodes, types, strict=True):
        if node_type not in ("CLASS", "", "PROPERTY"):
            left_out["individuals and other nodes that are no classes"] += 1
        elif node_type != "PROPERTY":
            term = _term(node, labels)
            if node_type or not marks_classes or term.id in in_hierarchy:
                term.parents, term.types = parents[term.id], term.types or default_types
                yield term


def read_graphs(graphs: Any, source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    try:
        terms = [term for graph in graphs for term in _terms(graph, left_out)]
    except KeyError as error:
        raise InputError(f"is not OBO Graph JSON: a node or an edge lacks its {error}", source) from None
    except AttributeError, TypeError:
        raise InputError("is not OBO Graph JSON: a graph holds a value of the wrong type", source) from None
    return concepts_of(terms, options, left_out)
