"""The page for a sheet's column: a row for each of its wordings, in the order of review."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TextIO

from ...linking.link import Link
from .entities import entity_html
from .frame import write_page
from .wordings import Wordings

_ROWS_PER_BLOCK = 100  # a browser lays out only the blocks that are in view


def _blocks(rows: list[str]) -> Iterator[str]:
    yield '<article class="sheet"><h2>Wordings, doubtful ones first</h2>\n'
    for start in range(0, len(rows), _ROWS_PER_BLOCK):
        yield f'<ul class="rows">{"".join(rows[start : start + _ROWS_PER_BLOCK])}</ul>\n'
    yield "</article>\n"


def write_wordings(rows: Iterable[tuple[str, Link, int]], stream: TextIO, title: str = "Linked wordings") -> None:
    """Each of `rows` is a mention, its link, and the number of the sheet's rows that have it."""
    wordings, items = Wordings(), defaultdict[int | None, list[str]](list)
    for text, link, count in rows:
        group = wordings.add(text, "", link, count)
        uses = "1 row" if count == 1 else f"{count:,} rows"
        items[group.number if group else None].append(f"<li><span>{uses}</span>{entity_html(text, link, group)}</li>")
    order = [*(group.number for group in wordings.in_order()), None]
    write_page(_blocks([item for number in order for item in items[number]]), wordings, stream, title, "row")
