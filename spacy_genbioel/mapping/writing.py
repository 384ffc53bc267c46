"""Choosing the output's format, and putting it in place whole."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.output import writing_file, writing_text
from ..corpora.page import write_wordings
from ..linking.link import REJECT, Link
from .cells import tidy
from .delimited import write_delimited
from .layout import Layout
from .results import Result
from .rows import MappedRow
from .sheets import Sheet
from .sssom import PREFIX, write_sssom
from .xlsx.package import check_fits, write_workbook

FORMATS = ("csv", "tsv", "xlsx", "sssom", "html")
_BY_SUFFIX = {"tab": "tsv", "htm": "html", "txt": ""}


class Output(NamedTuple):
    path: Path | None
    format: str  # none for that of the input, as text
    id_prefix: str | None = None

    @classmethod
    def of(cls, path: Path | None, chosen: str | None, id_prefix: str | None = None) -> Output:
        name = path.name.lower() if path else ""
        suffix = "sssom" if name.endswith(".sssom.tsv") else Path(name).suffix[1:]
        format = (chosen or _BY_SUFFIX.get(suffix, suffix)).lower()
        if format and format not in FORMATS:
            raise InputError(f"--format: expected one of {', '.join(FORMATS)}, not {format}")
        if format == "xlsx" and path is None:
            raise InputError("--format xlsx needs -o")
        if id_prefix and (format != "sssom" or not PREFIX.fullmatch(id_prefix)):
            raise InputError("--id-prefix: it is for SSSOM output, and takes a word such as SNOMEDCT")
        return cls(path, format, id_prefix)

    def check(self, sheet: Sheet, layout: Layout) -> None:
        if self.format == "xlsx":
            check_fits(sheet, layout)

    def _delimiter(self, sheet: Sheet) -> str:
        """A file with semicolons keeps them, since that is what its owner's Excel reads."""
        own = sheet.delimiter[:1] or ","
        return "\t" if self.format == "tsv" else "," if self.format == "csv" and own == "\t" else own

    def write(self, sheet: Sheet, layout: Layout, rows: Iterator[MappedRow]) -> None:
        if self.format == "xlsx" and self.path:
            with writing_file(self.path) as data:
                write_workbook(sheet, layout, rows, data)
            return
        with writing_text(self.path) if self.path else nullcontext(sys.stdout) as stream:
            if self.format == "sssom":
                write_sssom(_distinct(sheet, rows), stream, self.id_prefix)
            elif self.format == "html":
                write_wordings(_wordings(rows), stream, sheet.source.name)
            else:
                write_delimited(sheet, layout, rows, stream, self._delimiter(sheet))
            stream.flush()


def _distinct(sheet: Sheet, rows: Iterator[MappedRow]) -> Iterable[tuple[str, Result]]:
    return dict.fromkeys(
        (tidy(row.cell(sheet.column)), result) for _, row, _, result in rows if result and result.link.ids
    )


def _wordings(rows: Iterator[MappedRow]) -> Iterator[tuple[str, Link, int]]:
    """Each wording once. Its first row gives its link, unless a reviewer has decided another."""
    counts, links = Counter[str](), dict[str, Link]()
    for *_, result in rows:
        if result and result.mention:
            counts[result.mention] += 1
            link = result.link
            if link.verdict and link.verdict != REJECT:
                links[result.mention] = link
            else:
                links.setdefault(result.mention, Link() if link.verdict else link)
    return ((mention, links[mention], count) for mention, count in counts.items())
