"""One reader for each vocabulary format, and the choice between them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.files import first_lines, plain_name
from ...core.progress import progress
from ..concept import Concept
from .babelon import read_babelon
from .dictionary import read_dictionary
from .mesh_xml import read_mesh_xml
from .obo import read_obo
from .options import ReadOptions
from .records import read_json_file, read_json_lines
from .snomed import concept_files, read_snomed
from .table import read_table
from .umls import read_umls, umls_files

Reader = Callable[[Path, ReadOptions], Iterator[Concept]]

_BY_SUFFIX: dict[str, Reader] = {
    ".obo": read_obo,
    ".json": read_json_file,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".xml": read_mesh_xml,
    ".xlsx": read_table,
    ".rrf": read_umls,
}
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dict", "")


def _reader(path: Path) -> Reader:
    suffix = ".rrf" if path.is_dir() else plain_name(path).suffix
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix not in _TEXT_SUFFIXES:
        known = ", ".join(filter(None, [*_BY_SUFFIX, *_TEXT_SUFFIXES]))
        raise InputError(f"unknown vocabulary format; the known ones are {known}", path)
    start = "\n".join(first_lines(path, 5)).lower()
    if "effectivetime" in start and "conceptid" in start:
        return read_snomed
    if "translation_value" in start:
        return read_babelon
    return read_dictionary if "||" in start and suffix not in (".csv", ".tsv") else read_table


def source_files(path: Path) -> list[Path]:
    """Every file that reading `path` depends on."""
    reader = _reader(path)
    if reader is read_umls:
        return list(umls_files(path).values())
    return [path, *concept_files(path)] if reader is read_snomed else [path]


def read_source(path: Path, options: ReadOptions) -> Iterator[Concept]:
    """A source's entries. Several may have the same id."""
    concept = None
    for concept in progress(_reader(path)(path, options), f"Reading {path.name}", "entries"):
        yield concept
    if concept is None:
        raise InputError("has no concepts, or none that pass the filters", path)


__all__ = ["ReadOptions", "read_source", "source_files"]
