"""`genbioel map`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from . import options
from .faults import warn
lazy from ..core.output import check_file
lazy from ..core.progress import progress
lazy from ..mapping.cells import CellMapper
lazy from ..mapping.layout import Layout, survey
lazy from ..mapping.results import COLUMNS, Status
lazy from ..mapping.rows import mapped_rows
lazy from ..mapping.sheets import Sheet, open_sheet
lazy from ..mapping.writing import Output


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _warn_of_oddities(sheet: Sheet, layout: Layout, format: str) -> None:
    for oddity, (line, count) in layout.oddities.items():
        warn(f"{sheet.source}, line {line}{f' and {count - 1:,} more' * (count > 1)}: {oddity}")
    if layout.names != COLUMNS and format not in ("sssom", "html"):
        warn(f"the usual column names are taken, so the links are in {', '.join(layout.names)}")
    if sheet.worksheet and len(sheet.worksheet[0].sheets) > 1 and format in ("", "csv", "tsv"):
        warn("only xlsx output keeps the workbook's other sheets")


def _summarize(counts: Counter[Status], has_corrections: bool) -> None:
    parts = ", ".join(f"{counts[status]:,} {status.value}" for status in Status if counts[status])
    echo(f"Mapped {_rows(counts.total())}{': ' * bool(parts)}{parts}.", err=True)
    if counts[Status.REVIEWED] and not has_corrections:
        echo("To apply the verdicts to other rows too, also pass the sheet as --corrections.", err=True)


@options.with_linking("labels")
def map_sheet(
    file: Annotated[Path, Argument(metavar="SHEET", help="A CSV, TSV or xlsx file, or - for standard input.")],
    column: Annotated[str, Option(help="The header of the column with the terms.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Where to write.", show_default="standard output")
    ] = None,
    *,
    linking: options.Linking,
    format: Annotated[
        str | None, Option(help="csv, tsv, xlsx, sssom or html.", show_default="by -o's suffix, or the input's")
    ] = None,
    sheet: Annotated[str | None, Option(help="The worksheet, where several have the column.")] = None,
    header_row: Annotated[int | None, Option(min=1, max=10_000, help="The header's row, counted from 1.")] = None,
    encoding: Annotated[str | None, Option(help="A text file's, such as cp1252.", show_default="UTF-8")] = None,
    label: Annotated[str, Option(help="The terms' entity label, such as DISEASE.")] = "",
    id_prefix: Annotated[str | None, Option(help="For SSSOM: the prefix of ids that have none.")] = None,
) -> None:
    """Link a spreadsheet's column, and write the sheet back with the concepts beside it."""
    target = Output.of(output, format, id_prefix)
    if output:
        check_file(output, ["/dev/stdin" if str(file) == "-" else file, *linking.files()])
    opened = open_sheet(file, column, sheet, header_row, encoding)
    linker = linking.load()
    layout = survey(opened, linker.kb, keeps_formulas=target.format == "xlsx")
    target.check(opened, layout)
    counts: Counter[Status] = Counter()
    rows = mapped_rows(opened, layout, CellMapper(linker, label), counts)
    target.write(opened, layout, iter(progress(rows, "Mapping", "rows", layout.rows)) if output else rows)
    _warn_of_oddities(opened, layout, target.format)
    _summarize(counts, bool(linking.corrections))
