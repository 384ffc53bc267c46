"""OBO Graph JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ..concept import Concept

_OBO_IRI = re.compile(r"https?://.*/([A-Za-z][A-Za-z0-9]*)_([^/#]+)")


def _curie(iri: str) -> str:
    return f"{match[1]}:{match[2]}" if (match := _OBO_IRI.fullmatch(iri)) else iri


def _values(meta: dict[str, Any], predicate: str) -> list[str]:
    return [entry["val"] for entry in meta.get("basicPropertyValues", ()) if entry["pred"].endswith(predicate)]


def _read_graph(graph: dict[str, Any]) -> Iterator[Concept]:
    nodes = [(_curie(node["id"]), node, node.get("meta", {})) for node in graph.get("nodes", ())]
    # A release also lists terms that it imports from other ontologies; hp.json's own start with HP.
    prefix = Path(graph.get("id", "")).stem.split("-")[0].casefold()
    nodes = [entry for entry in nodes if entry[0].casefold().startswith(f"{prefix}:")] or nodes
    retired = defaultdict(list)
    for concept_id, _, meta in nodes:
        if meta.get("deprecated") and len(successors := _values(meta, "IAO_0100001")) == 1:  # "term replaced by"
            retired[_curie(successors[0])].append(concept_id)
    default_types = _values(graph.get("meta", {}), "default-namespace")
    for concept_id, node, meta in nodes:
        if node.get("type", "CLASS") == "CLASS" and node.get("lbl") and not meta.get("deprecated"):
            yield Concept(
                concept_id,
                (node["lbl"].strip(), *(synonym["val"].strip() for synonym in meta.get("synonyms", ()))),
                tuple(dict.fromkeys(_values(meta, "hasAlternativeId") + retired[concept_id])),
                tuple(_values(meta, "hasOBONamespace") or default_types),
                meta.get("definition", {}).get("val", "").strip(),
            )


def read_graphs(graphs: Any, path: Path) -> Iterator[Concept]:
    try:
        for graph in graphs:
            yield from _read_graph(graph)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"is not OBO Graph JSON: {error!r}", path) from None
