"""One reader for each vocabulary format, and the choice between them."""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ...core.files import Source, first_lines, plain_name
from ...core.progress import progress
from ...core.tables import header_key
from ..concept import Concept
from .dictionary import read_dictionary
from .entries import LeftOut, with_codes
from .icd10cm import is_icd10cm, read_icd10cm
from .mesh_xml import read_mesh_xml
from .obo import read_obo
from .omop import omop_files, read_omop
from .options import ReadOptions
from .records import read_json_file, read_json_lines
from .rrf import FIELDS, is_rrf_name
from .snomed import read_snomed, snomed_files
from .table import read_table
from .taxonomy import FIELD_END, read_taxonomy, read_taxonomy_archive, taxonomy_files
from .umls import read_umls, umls_files

Reader = Callable[[Source, ReadOptions, LeftOut], Iterator[Concept]]


class _Release(NamedTuple):
    """A format of several files."""

    main_file: str
    files: Callable[[Path], list[Path]]  # none for a folder that holds no such release


_RELEASES: dict[Reader, _Release] = {
    read_umls: _Release("MRCONSO.RRF or RXNCONSO.RRF", umls_files),
    read_omop: _Release("OMOP's CONCEPT.csv", omop_files),
    read_taxonomy: _Release("NCBI's names.dmp", taxonomy_files),
    read_snomed: _Release("SNOMED CT's sct2_Description file", snomed_files),
}
_BY_SUFFIX: dict[str, Reader] = {
    ".obo": read_obo,
    ".json": read_json_file,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".xml": read_mesh_xml,
    ".xlsx": read_table,
    ".rrf": read_umls,
    ".dmp": read_taxonomy,
    ".tar": read_taxonomy_archive,
    ".tgz": read_taxonomy_archive,
}
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dict", ".gene_info", "")
_ADVICE = {
    **dict.fromkeys((".owl", ".ttl", ".rdf"), "get the ontology as OBO, OBO Graph JSON or BioPortal's CSV"),
    **dict.fromkeys((".xls", ".ods"), "save it as .xlsx or .csv"),
    **dict.fromkeys((".zip", ".nlm"), "unpack it, and give the folder or the file"),
}
_KNOW_EQUIVALENTS = (read_obo, read_json_file, read_umls)  # and so follow `codes_of` themselves
_OBO_START = re.compile(r"format-version:|\[Term\]", re.IGNORECASE)


def _folder_reader(folder: Path) -> Reader:
    # SNOMED CT's files are looked for at depth, so only in a folder that is nothing else.
    found = [reader for reader, release in _RELEASES.items() if reader is not read_snomed and release.files(folder)]
    if len(found) > 1:
        names = " and ".join(_RELEASES[reader].main_file for reader in found)
        raise InputError(f"holds both {names}; give the file that you mean", folder)
    if not found and not snomed_files(folder):
        names = ", ".join(release.main_file for release in _RELEASES.values())
        raise InputError(f"holds neither a compiled vocabulary (vocabulary.json) nor any of {names}", folder)
    return found[0] if found else read_snomed


def _is_json_lines(lines: list[str]) -> bool:
    return len(lines) > 1 and lines[0].startswith("{") and lines[0].endswith("}") and lines[1].startswith("{")


def _reader_by_content(source: Source, suffix: str) -> Reader:
    lines = [line.strip() for line in first_lines(source, 50)]
    first = next((line for line in lines if not line.startswith(("#", "!"))), "")
    if not suffix and source.start().startswith((b"\x1f\x8b", b"\xfd7zXZ")):
        raise InputError("is compressed, but its name does not end in .gz or .xz; unpack it first", source)
    if any("effectivetime" in line and "conceptid" in line for line in map(header_key, lines)):
        return read_snomed
    if suffix in (".csv", ".tsv"):
        return read_table
    if any(map(_OBO_START.match, lines)):
        return read_obo
    if first.startswith("<"):
        return read_mesh_xml
    if re.match(r'\{\s*(?:"|$)|\[\s*(?:\{|$)', first):
        return read_json_lines if _is_json_lines(lines) else read_json_file
    if FIELD_END in first:
        return read_taxonomy
    if re.match(r"C?\d+\|[A-Z]{3}\|", first) and first.count("|") == FIELDS["conso"]:
        return read_umls
    if is_icd10cm(first):
        return read_icd10cm
    return read_dictionary if "||" in first.partition("\t")[0] else read_table


def _reader(source: Source) -> Reader:
    if source.path.is_dir():
        return _folder_reader(source.path)
    suffix = ".rrf" if is_rrf_name(source) else plain_name(source).suffix
    if suffix == ".json" and _is_json_lines([line.strip() for line in first_lines(source, 2)]):
        return read_json_lines
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix not in _TEXT_SUFFIXES:
        known = ", ".join(filter(None, [*_BY_SUFFIX, *_TEXT_SUFFIXES]))
        raise InputError(f"unknown vocabulary format; {_ADVICE.get(suffix, f'the known ones are {known}')}", source)
    if not source.is_pipe and len(omop_files(source.path)) > 1:
        return read_omop
    return _reader_by_content(source, suffix)


def source_files(path: Path) -> list[Path]:
    """Every file that reading `path` opens. A pipe is left unread."""
    source = Source(path)
    release = None if source.is_pipe else _RELEASES.get(_reader(source))
    return release.files(path) if release else [path]


def read_source(path: Path, options: ReadOptions) -> Iterator[Concept]:
    """A source's entries. Several may have the same id. What gives no entry is counted on standard error."""
    source = Source(path)
    reader, left_out = _reader(source), LeftOut()
    entries = reader(source, options, left_out)
    if options.codes_of and reader not in _KNOW_EQUIVALENTS:
        entries = with_codes(entries, options.codes_of)
    concept = None
    for concept in progress(entries, f"Reading {path.name}", "entries"):
        if not concept.id:
            raise InputError("has a name without an id", path)
        yield concept
    if counts := [f"{what}: {count:,}" for what, count in left_out.items() if count]:
        print(f"{path}: left out {'; '.join(counts)}", file=sys.stderr)
    if concept is None:
        raise InputError("has no concepts, or none that pass the filters", path)


__all__ = ["ReadOptions", "read_source", "source_files"]
