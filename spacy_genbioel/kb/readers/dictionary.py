"""Lines of `id|alternate id||name|synonym`."""

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.files import numbered_lines
from ..concept import Concept
from .options import ReadOptions


def _parts(field: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.split("|"))))


def read_dictionary(path: Path, options: ReadOptions) -> Iterator[Concept]:
    for number, line in numbered_lines(path):
        if line.startswith("#"):
            continue
        id_field, _, name_field = line.partition("||")
        ids, names = _parts(id_field), _parts(name_field)
        if not ids or not names:
            raise InputError("expected ids||names, such as D003139||Common Cold|Coryza", path, number)
        yield Concept(ids[0], names, ids[1:])
