"""NCBI's taxonomy dump: names.dmp, with nodes.dmp and merged.dmp where present, loose or in taxdump.tar.gz."""

import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...core.errors import InputError
from ...core.files import Source, numbered_lines, opened, plain_name
from ..concept import Concept
from .entries import LeftOut, Name, former_ids, make_concept
from .folders import files_in
from .options import ReadOptions

FIELD_END = "\t|\t"
_FIELDS = {"names.dmp": 4, "nodes.dmp": 3, "merged.dmp": 2}
_NO_NAME = {"authority", "type material"}  # a name with its author and year; a specimen's or a strain's number
_KINDS = {
    "scientific name": "preferred",
    **dict.fromkeys(("synonym", "equivalent name", "genbank synonym", "common name", "genbank common name"), "exact"),
    **dict.fromkeys(("acronym", "genbank acronym"), "abbreviation"),
    "includes": "narrow",
}


class _Member(Source):
    """A file in an archive that is open."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        super().__init__(path)
        self._stream = stream

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        yield self._stream


def _loose_tables(path: Path) -> dict[str, Path]:
    """The tables in a folder, or beside a given one."""
    files = files_in(path if path.is_dir() else path.parent)
    tables = {name: file for file in files if (name := plain_name(file).name) in _FIELDS}
    if not path.is_dir() and path not in tables.values():
        tables["names.dmp"] = path
    return tables if "names.dmp" in tables else {}


def taxonomy_files(path: Path) -> list[Path]:
    return list(_loose_tables(path).values())


def _archived_rows(source: Source) -> Iterator[tuple[str, list[str]]]:
    with opened(source) as stream:
        try:
            with tarfile.open(fileobj=stream) as archive:
                for member in archive:
                    name = member.name.rpartition("/")[2]
                    if name in _FIELDS and member.isfile() and (content := archive.extractfile(member)):
                        yield from _rows(name, _Member(source.path / name, content))
        except tarfile.TarError:
            raise InputError("is cut short, damaged, or no tar archive", source) from None


def _rows(table: str, source: Source) -> Iterator[tuple[str, list[str]]]:
    count = _FIELDS[table]
    for number, line in numbered_lines(source):
        row = line.rstrip().removesuffix("\t|").split(FIELD_END, count)
        if len(row) < count or not row[0].isdecimal():
            raise InputError(f"expected a taxon's number and the other fields of {table}", source, number)
        yield table, row


def _concepts(source: Source, rows: Iterator[tuple[str, list[str]]], left_out: LeftOut) -> Iterator[Concept]:
    names: dict[str, list[Name]] = defaultdict(list)
    nodes, merged, citations = {}, {}, 0
    for table, row in rows:
        if table == "nodes.dmp":
            nodes[row[0]] = sys.intern(f"NCBITaxon:{row[1]}"), sys.intern(row[2])
        elif table == "merged.dmp":
            merged[row[0]] = row[1]
        elif row[3] in _NO_NAME or not row[1].strip():
            citations += 1
        else:
            names[row[0]].append((row[1].strip(), _KINDS.get(row[3], "related")))
    if not names:
        raise InputError(
            "holds no names.dmp with names; of archives, only NCBI's taxdump is read, so unpack it", source
        )
    former = former_ids(merged, names)
    for taxon in list(names):
        parent, rank = nodes.pop(taxon, ("", ""))
        yield make_concept(
            f"NCBITaxon:{taxon}",
            sorted(names.pop(taxon), key=lambda name: name[1] != "preferred"),
            alt_ids=[f"NCBITaxon:{old}" for old in former.get(taxon, ())],
            types=[rank],
            parents=[parent],
        )
    left_out["citations and specimens among the names"] += citations


def read_taxonomy(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    if source.is_pipe:
        return _concepts(source, _rows("names.dmp", source), left_out)
    tables = _loose_tables(source.path)
    return _concepts(source, (row for name, file in tables.items() for row in _rows(name, Source(file))), left_out)


def read_taxonomy_archive(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    return _concepts(source, _archived_rows(source), left_out)
