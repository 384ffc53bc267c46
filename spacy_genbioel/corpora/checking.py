"""What every reader checks. A message gives numbers and causes, and never the file's text."""

import re
from collections.abc import Iterable, Iterator

from ..core.errors import InputError
from ..core.files import MAX_LINE_CHARS, Input, is_unicode
from .document import Document

MAX_RECORD_LINES = 2_000_000

# A reader yields the error of a record that it skips, and raises that of a file that it cannot go on with.
Records = Iterator[Document | InputError]


class BadSpan(InputError):
    """One annotation is skipped, and the rest of its document is read."""


class RecordSize:
    """Refuses a record of many lines before it fills the memory."""

    def __init__(self, source: Input) -> None:
        self._source, self._lines, self._chars = source, 0, 0

    def add(self, line: str, number: int) -> None:
        self._lines += 1
        self._chars += len(line)
        if self._lines > MAX_RECORD_LINES or self._chars > MAX_LINE_CHARS:
            limit = f"{MAX_RECORD_LINES:,} lines or {MAX_LINE_CHARS:,} characters"
            raise InputError(f"a document's record is over the limit of {limit}; split it", self._source, number)


def checked_offset(value: object) -> int:
    digits = str(value).strip().removesuffix(".0") if isinstance(value, str | int | float) else ""  # as in 12.0
    if not digits.isdecimal() or len(digits) > 15:
        raise InputError("an offset is missing, or is not a whole number")
    return int(digits)


def checked_pieces(
    text: str, offsets: Iterable[tuple[object, object]], mention: str | None = None
) -> tuple[tuple[int, int], ...]:
    """Offsets as a file gives them, put in order. Raises unless they are spans that together read `mention`."""
    pieces = [(checked_offset(start), checked_offset(end)) for start, end in offsets]
    if not pieces or not all(start < end <= len(text) for start, end in pieces):
        raise InputError(f"the offsets are not a span of the text, which has {len(text)} characters")
    if mention is not None and not _reads(text, pieces, mention):
        places = ", ".join(f"{start}-{end}" for start, end in pieces[:5])
        raise InputError(f"the text at {places} is not the mention that is given with those offsets")
    return tuple(sorted(pieces))


def checked_span(text: str, start: object, end: object, mention: str | None = None) -> tuple[int, int]:
    return checked_pieces(text, [(start, end)], mention)[0]


def extent(pieces: tuple[tuple[int, int], ...]) -> tuple[int, int]:
    return pieces[0][0], max(end for _, end in pieces)


def _reads(text: str, pieces: list[tuple[int, int]], mention: str) -> bool:
    # The length comes first, so that a short line cannot have a long text scanned.
    if sum(end - start for start, end in pieces) > 4 * len(mention) + 200:
        return False
    found = " ".join(text[start:end] for start, end in pieces)
    return found == mention or _letters(found) == _letters(mention)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def checked_name(value: object, what: str) -> str:
    """An id or a label from JSON, as text."""
    if isinstance(value, list | dict):
        raise InputError(f"{what} must be a string or a number")
    name = "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if not is_unicode(name):
        raise InputError(f"{what} holds half of a surrogate pair, which is not text")
    return name


def whole_characters(text: str) -> str:
    """Half of a surrogate pair is valid JSON, but not text. Its stand-in keeps the offsets."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def nth_document(number: int, document_id: str) -> str:
    """Where a format has no useful line numbers. An id is quoted only if it has the form of an article's."""
    return f"document {number}" + (f" (id {document_id})" if re.fullmatch(r"(PMC)?[0-9]{1,8}", document_id) else "")
