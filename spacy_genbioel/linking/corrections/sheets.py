"""Reviews in a table: a sheet from `map`, rows from `link`, or the page's export."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from itertools import pairwise
from typing import IO, NamedTuple

lazy from ftfy import guess_bytes

from ...core.errors import InputError
from ...core.files import Source
from ...core.tables import Table, header_key, read_tables
from ...core.workbooks import is_workbook
from ...mentions.abbreviations import expand, find_abbreviations
from ..link import ACCEPT
from .review import Review, unguarded

MAX_TEXT_BYTES = 1_000_000_000
_ID_HEADER = re.compile(r"kbid(\d{0,4})")  # `map` numbers its columns where a sheet has such names already
_LONGEST_BRACKET = 3  # characters between a long form and its short form
_WANTED = "the columns kb_id and mention (or text)"


class _Columns(NamedTuple):
    wording: int
    kb_id: int
    name: int | None
    verdict: int | None
    long_form: int | None
    score: int | None


class _Span(NamedTuple):
    document: str
    start: int
    end: int


def _column_sets(header: list[str]) -> list[_Columns]:
    places = {header_key(name): place for place, name in enumerate(header)}
    suffixes = [match[1] for key in places if (match := _ID_HEADER.fullmatch(key))]
    found = []
    for suffix in suffixes:
        at = {name: places.get(name + suffix) for name in ("mention", "kbname", "verdict", "longform", "score")}
        wording, name = at["mention"], at["kbname"]
        if wording is None and not suffix:
            wording, name = places.get("text"), places.get("kbname", places.get("name"))
        if wording is not None:
            found.append(_Columns(wording, places[f"kbid{suffix}"], name, at["verdict"], at["longform"], at["score"]))
    # Beside ours, columns with these names and no verdict are the user's own.
    return [columns for columns in found if columns.verdict is not None] or found[:1]


def is_review_header(header: list[str]) -> bool:
    return bool(_column_sets(header))


def _review(place: str, row: list[str], columns: _Columns) -> Review:
    wording, ids, names, verdict, long_form, score = ("" if at is None else row[at].strip() for at in columns)
    if columns.name is None and not verdict:
        # With no names nothing shows an edit. With no verdicts either, the file is a plain list of right links.
        verdict, ids = (ACCEPT, ids) if columns.verdict is None and ids else ("", "")
    elif score and not (names or verdict):  # the linker gave this row an id, and its name was wiped since
        ids = ""
    return Review.of_cells(wording, ids, names, verdict)._replace(place=place, long_form=unguarded(long_form))


def _with_long_forms(reviews: Iterable[Review]) -> Iterator[Review]:
    """`link`'s rows lack the text, but two that stand side by side can show a definition."""
    reviews, spans = list(reviews), defaultdict[str, dict[_Span, str]](dict)
    for review in reviews:
        if isinstance(review.span, _Span):
            spans[review.span.document][review.span] = review.wording
    long_forms = {
        document: find_abbreviations(
            ". ".join(
                f"{own[one]} ({own[other]})"
                for one, other in pairwise(sorted(own))
                if 0 < other.start - one.end <= _LONGEST_BRACKET
            )
        ).first
        for document, own in spans.items()
    }
    for review in reviews:
        known = long_forms[review.span.document] if isinstance(review.span, _Span) else {}
        yield review._replace(long_form=review.long_form or expand(review.wording, known))


def _table_reviews(table: Table, name: str) -> Iterator[Review]:
    sets, keys = _column_sets(table.header), list(map(header_key, table.header))
    span_at = [keys.index(key) for key in _Span._fields if key in keys and "mention" not in keys]
    for line, row in table.rows:
        span = None
        match [row[at].strip() for at in span_at]:
            case [document, start, end] if re.fullmatch(r"\d{1,9} \d{1,9}", f"{start} {end}"):
                span = _Span(document, int(start), int(end))
        for columns in sets:
            yield _review(f"{name}, row {line}", row, columns)._replace(span=span)


class _InUtf8(Source):
    """A text file that a spreadsheet saved. Excel's "CSV" is in a code page, and its "Unicode Text" in UTF-16."""

    is_pipe = False

    def __init__(self, source: Source) -> None:
        super().__init__(source.path)
        with source.opened() as stream:
            content = stream.read(MAX_TEXT_BYTES + 1)
        if len(content) > MAX_TEXT_BYTES:
            raise InputError(f"is over the limit of {MAX_TEXT_BYTES:,} bytes; keep only the reviewed rows", source)
        try:
            text, encoding = guess_bytes(content)
        except UnicodeDecodeError:
            raise InputError("is UTF-16 text that is cut short or damaged", source) from None
        self.code_page = "" if encoding.startswith("utf") else encoding.removeprefix("sloppy-")
        self._content = text.encode(errors="replace")

    def _open(self, closing: ExitStack) -> IO[bytes]:
        return BytesIO(self._content)


def sheet_reviews(source: Source) -> Iterator[Review]:
    readable = source if is_workbook(source) else _InUtf8(source)
    tables = read_tables(readable, is_review_header, _WANTED, long_numbers=True)
    if isinstance(readable, _InUtf8) and (code_page := readable.code_page):
        warnings.warn(f"{source}: read as {code_page}; unless it is Western European, save it as UTF-8", stacklevel=2)
    for number, table in enumerate(tables, 1):
        reviews = _table_reviews(table, f"{source}, table {number}" if len(tables) > 1 else str(source))
        has_spans = set(_Span._fields) <= set(map(header_key, table.header))
        yield from _with_long_forms(reviews) if has_spans else reviews
