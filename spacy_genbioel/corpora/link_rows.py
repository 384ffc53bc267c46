"""Our own TSV and CSV of links, read back. They hold mentions but not the text around them."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from ..core.errors import InputError
from ..core.files import Source
from ..core.tables import Table, header_key
from ..linking.corrections.review import verdict_of
from ..linking.link import ACCEPT
from ..mentions.assertion import ASSERTIONS
from .checking import BadSpan, Records, checked_offset
from .document import Annotation, Document
from .ids import split_ids
from .tabular import LinkRows

MAX_IDS = 100
_NEEDED = {"document", "start", "end", "text", "kbid"}
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")

Key = tuple[int, int, str, str]  # start, end, text and label


def is_link_header(row: list[str]) -> bool:
    return set(map(header_key, row)) >= _NEEDED


@dataclass
class _Gathered:
    """A document's rows, wherever sorting has put them. A composite has a row for each of its concepts."""

    notes: dict[Key, Annotation] = field(default_factory=dict)
    verdicts: Counter[str] = field(default_factory=Counter)

    def add(self, cells: dict[str, str]) -> None:
        start, end, text = checked_offset(cells["start"]), checked_offset(cells["end"]), cells["text"]
        if start >= end or not text:
            raise InputError("the row needs a text, and a start that is before its end")
        if (assertion := cells.get("assertion", "").lower()) not in ("", *ASSERTIONS):
            raise InputError(f"the assertion must be {', '.join(ASSERTIONS)} or empty")
        verdict = verdict_of(cells.get("verdict", ""))
        if verdict and verdict != ACCEPT:
            self.verdicts["rows that a reviewer turned down"] += 1
            return
        self.verdicts["verdicts"] += bool(verdict)
        key = start, end, text, cells.get("label", "")
        note = self.notes.get(key) or Annotation(0, 0, key[3], assertion=assertion)
        if new := [one for one in split_ids(cells["kbid"]) if one not in note.ids]:
            if len(note.ids) >= MAX_IDS:
                raise InputError(f"its span is over the limit of {MAX_IDS} concepts")
            note = replace(note, ids=(*note.ids, *new))
        self.notes[key] = note

    def document(self, name: str) -> Document:
        keys, notes, start = sorted(self.notes), [], 0
        for place, key in enumerate(keys):
            notes.append(replace(self.notes[key], start=start, end=start + len(key[2]), place=place))
            start += len(key[2]) + 1
        original = LinkRows([key[:2] for key in keys], self.verdicts)
        return Document(name, "\n".join(key[2] for key in keys), notes, is_prose=False, original=original)


def _gather(source: Source, table: Table, documents: dict[str, _Gathered], faults: list[InputError]) -> None:
    header = list(map(header_key, table.header))
    for line, row in table.rows:
        pairs = reversed(list(zip(header, row, strict=True)))  # of two columns with one name, the first counts
        cells = {key: _FORMULA_GUARD.sub("", cell).strip() for key, cell in pairs}
        try:
            documents.setdefault(cells["document"], _Gathered()).add(cells)
        except InputError as error:
            faults.append(BadSpan(str(error), source, line))


def read_link_rows(source: Source, tables: list[Table], faults: list[InputError]) -> Records:
    """`faults` is where the tables put the rows that they cannot read."""
    documents: dict[str, _Gathered] = {}
    for table in tables:
        _gather(source, table, documents, faults)
    yield from faults
    yield from (gathered.document(name) for name, gathered in documents.items())
