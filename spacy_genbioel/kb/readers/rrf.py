"""The tables of NLM's Rich Release Format, in which UMLS and RxNorm come: finding them, and their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from ...core.errors import InputError
from ...core.files import Input, check_line, plain_name, unchecked_lines
from .folders import files_in

FIELDS = {"conso": 18, "sty": 6, "def": 8, "rel": 16, "hier": 9, "rank": 4, "cui": 7}
_FILE_NAME = re.compile(rf"(?:mr({'|'.join(FIELDS)})|rxn(conso|sty|rel))\.rrf(?:\.([a-z][a-z]))?")


def is_rrf_name(path: Input) -> bool:
    return plain_name(path).suffix == ".rrf" or bool(_FILE_NAME.fullmatch(plain_name(path).name))


def _in_order(parts: dict[str, Path]) -> list[Path]:
    """A table's one file, or else its parts .aa, .ab and so on."""
    if "" in parts:
        return [parts[""]]
    for part, letters in zip(sorted(parts), product(ascii_lowercase, repeat=2), strict=False):
        if part != "".join(letters):
            raise InputError(f"is part of a table whose part .{''.join(letters)} is missing", parts[part])
    return [parts[part] for part in sorted(parts)]


def _tables_in(folder: Path, family: str) -> dict[str, list[Path]]:
    parts: dict[str, dict[str, Path]] = defaultdict(dict)
    for file in files_in(folder):
        name = plain_name(file).name
        if name.startswith(family) and (match := _FILE_NAME.fullmatch(name)):
            parts[match[1] or match[2]].setdefault(match[3] or "", file)
    if "rel" in parts:  # MRHIER says the same at greater length
        parts.pop("hier", None)
    return {table: _in_order(files) for table, files in parts.items()}


def rrf_tables(path: Path) -> dict[str, list[Path]]:
    """The tables in a folder, in its META or rrf folder, or beside a given file. None without a table of names."""
    if path.is_dir():
        folders = [folder for folder in (path / "META", path / "rrf", path) if folder.is_dir()]
        found = (_tables_in(folder, family) for folder in folders for family in ("mr", "rxn"))
        return next((tables for tables in found if "conso" in tables), {})
    name = plain_name(path).name
    tables = _tables_in(path.parent, "rxn" if name.startswith("rxn") else "mr")
    match = _FILE_NAME.fullmatch(name)
    if not match or ("conso" in match.groups() and not match[3]):
        tables["conso"] = [path]
    if "conso" not in tables:
        raise InputError("has no names, and no MRCONSO.RRF or RXNCONSO.RRF lies beside it", path)
    return tables


def _lines(parts: Sequence[Input]) -> Iterator[tuple[Input, int, str]]:
    """Parts are cut by size, so a line, and even a character, can go on in the next one."""
    start = ""
    for part in parts:
        for number, line in unchecked_lines(part):
            if start:
                line = (start + line).encode(errors="surrogateescape").decode(errors="surrogateescape")
            start = "" if line[-1] in "\r\n" or part is parts[-1] else line
            if not start:
                yield part, number, line
    if start:
        yield parts[-1], 1, start


def rrf_rows(table: str, parts: Sequence[Input], holding: str = "") -> Iterator[list[str]]:
    """A table's rows. `holding` spares the splitting of the lines that lack it."""
    count = FIELDS[table]
    for part, number, line in _lines(parts):
        if line.count("|") - count not in (0, -1) and not line.isspace():
            found = line.count("|") + (not line.rstrip().endswith("|"))
            raise InputError(f"expected {count} fields separated by |, found {found}", part, number)
        if holding in line and not line.isspace():
            yield check_line(line, part, number).strip().split("|")
