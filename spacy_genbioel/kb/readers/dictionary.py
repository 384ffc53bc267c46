"""Lines of `id|alternate id||name|synonym`."""

from collections.abc import Iterator

from ...core.errors import InputError
from ...core.files import Source, numbered_lines
from ..concept import Concept
from .entries import LeftOut
from .options import ReadOptions


def _parts(field: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.split("|"))))


def read_dictionary(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    for number, line in numbered_lines(source):
        if line.startswith("#"):
            continue
        id_field, _, name_field = line.partition("||")
        ids, names = _parts(id_field), _parts(name_field)
        if not ids or not names:
            raise InputError("expected ids||names, such as D003139||Common Cold|Coryza", source, number)
        yield Concept(ids[0], names, ids[1:])
