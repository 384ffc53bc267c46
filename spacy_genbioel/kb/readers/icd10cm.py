"""The CDC's and CMS's ICD-10-CM files of fixed width: the codes file, and the order file, which has the categories."""

import re
from collections.abc import Iterator

from ...core.errors import InputError
from ...core.files import Source, numbered_lines
from ..concept import Concept
from .entries import LeftOut, Name, make_concept
from .options import ReadOptions

_CODE = r"(?=[A-Z0-9 ]{7} )([A-Z][A-Z0-9]\w{1,5}) ++"
_CODES_LINE = re.compile(rf"{_CODE}(?<=^.{{8}})(\S.*)")
_ORDER_LINE = re.compile(rf"\d{{5}} {_CODE}(?<=^.{{14}})[01] (\S.{{59}}) (\S.*)")


def _parse(line: str) -> tuple[str, list[Name]] | None:
    if match := _ORDER_LINE.match(line):
        return match[1], [(match[3].strip(), "preferred"), (match[2].strip(), "abbreviation")]
    match = _CODES_LINE.match(line)
    return (match[1], [(match[2].strip(), "preferred")]) if match else None


def is_icd10cm(line: str) -> bool:
    parsed = _parse(line)
    return parsed is not None and parsed[0][1].isdigit()


def _dotted(code: str) -> str:
    return f"{code[:3]}.{code[3:]}" if code[3:] else code


def read_icd10cm(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    """Ids have their dot, as people write them; the file's form, without it, is an alternate id."""
    entries = []
    for number, line in numbered_lines(source):
        if not (entry := _parse(line)):
            raise InputError(
                "expected an ICD-10-CM code and its description, in columns of fixed width", source, number
            )
        entries.append(entry)
    codes = {code for code, _ in entries}
    for code, names in entries:
        above = [code[:length] for length in range(3, len(code)) if code[:length] in codes]
        yield make_concept(_dotted(code), names, alt_ids=[code], parents=map(_dotted, above[-1:]))
