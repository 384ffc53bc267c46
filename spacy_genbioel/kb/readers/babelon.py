"""Babelon translation tables, as the Human Phenotype Ontology publishes them."""

from collections.abc import Iterator
from pathlib import Path

from ...core.tables import read_columns
from ..concept import Concept
from .options import ReadOptions


def read_babelon(path: Path, options: ReadOptions) -> Iterator[Concept]:
    """Translated labels and synonyms. Those of obsolete terms, whose label says so, are left out."""
    columns = ("subject_id", "predicate_id", "source_value", "translation_value")
    for _, (concept_id, predicate, source, translation) in read_columns(path, *columns):
        is_name = predicate.lower().endswith(("label", "synonym"))
        if concept_id and translation and is_name and not source.lower().startswith("obsolete "):
            yield Concept(concept_id, (translation,))
