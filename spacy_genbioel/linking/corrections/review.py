"""What a reviewed file says about one mention, before its ids are looked up."""

import re
from typing import NamedTuple, Self

from ...core.errors import InputError
from ...core.tables import header_key
from ..link import ACCEPT, NO_MENTION, REJECT

_GUARD = re.compile(r"^'(?=\s*[-=+@])")
_VERDICTS = {
    "": "",
    "accept": ACCEPT,
    "accepted": ACCEPT,
    "reject": REJECT,
    "rejected": REJECT,
    "nomention": NO_MENTION,
    "notamention": NO_MENTION,
}


class Review(NamedTuple):
    place: str  # the file and its row, for messages
    wording: str
    verdict: str  # as it is written; empty where the reviewer at most edited the id
    ids: tuple[str, ...]
    names: tuple[str, ...] = ()  # those of the concepts that the linker gave, which show whether the ids were edited
    long_form: str = ""  # what the wording's document spells it out as
    span: object = None  # shared by the rows of one composite mention; None for a wording with no document
    is_edit: bool = False  # its verdict is not written, but follows from an edited id

    @classmethod
    def of_cells(cls, mention: str, kb_id: str, kb_name: str, verdict: str) -> Self:
        return cls("", unguarded(mention), verdict, split_cell(unguarded(kb_id)), split_cell(unguarded(kb_name)))


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a cell from being a formula."""
    return _GUARD.sub("", cell.strip())


def verdict_of(text: str) -> str:
    key = header_key(text)
    if key not in _VERDICTS or (text.strip() and not key):
        raise InputError(f"the verdict must be {ACCEPT}, {REJECT}, {NO_MENTION} or empty")
    return _VERDICTS[key]


def split_cell(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))
