"""`genbioel map` beside text2term and Gilda, and on a million rows: python -m benchmarks.mapping --help"""

import csv
import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Argument, Option

from spacy_genbioel import Linker
from spacy_genbioel.cli import app as genbioel
from spacy_genbioel.evaluation.recall import is_gold
from spacy_genbioel.mapping.cells import CellMapper
from training.datasets import DATASETS

from .measuring import in_fresh_process, peak_megabytes

app = typer.Typer(add_completion=False)
_WARM_UP = ["hart atack", "no asthma", "aspirin 75 mg daily", "breast and ovarian cancer"]
_VALUES = (*_WARM_UP, "N/A", "", "hypertension", "type 2 diabetes")


@app.command()
def ukb(
    data: Annotated[Path, Argument(help="The data folder.", exists=True, file_okay=False)],
    peers: Annotated[Path | None, Option(help="The python of an environment that has text2term and gilda.")] = None,
) -> None:
    """UK Biobank's traits to EFO. Times are CPU seconds, after loading and a few other terms."""
    dataset = DATASETS["ukb"]
    kb, documents = dataset.kb(data), dataset.documents(data, "test")
    terms, gold = [one.text for one in documents], [one.annotations[0].ids for one in documents]

    def report(system: str, answers: Sequence[str | None], seconds: float | None) -> None:
        right = sum(bool(answer) and is_gold(kb, answer, ids) for answer, ids in zip(answers, gold, strict=True))
        linked = sum(map(bool, answers))
        shares = " | ".join(f"{100 * share:.1f}" for share in (right / len(terms), linked / len(terms), right / linked))
        print(f"| {system} | {shares} | {f'{len(terms) / seconds:,.0f}' if seconds else ''} |", flush=True)

    print(f"{len(terms)} rows\n\n| System | Recall | Linked | Precision | Rows a second |\n|" + " --- |" * 5)
    for options in {}, {"threshold": 0}, {"mode": "lexical"}:
        mapper = CellMapper(Linker.load(kb, **options))
        mapper(_WARM_UP)
        start = time.process_time()
        results = mapper(terms)
        seconds = time.process_time() - start
        title = "".join(f" --{name} {value}" for name, value in options.items())
        report(f"`map{title}`", [results[term].link.id for term in terms], seconds)
    task = json.dumps({"concepts": {one.id: one.names for one in kb}, "terms": terms, "warm_up": _WARM_UP})
    for name in ("text2term", "gilda") if peers else ():
        command = [str(peers), "-I", str(Path(__file__).with_name("mapping_peers.py")), name]
        run = subprocess.run(command, input=task, check=True, stdout=subprocess.PIPE, text=True)
        figures = json.loads(run.stdout.splitlines()[-1])
        report(f"{name} {figures['version']}", figures["answers"], figures["seconds"])


@app.command(hidden=True)
def worker(launched: float, sheet: str, column: str, output: str) -> None:
    genbioel(["map", sheet, "--column", column, "-o", output], standalone_mode=False)
    print(json.dumps({"seconds": time.process_time(), "megabytes": peak_megabytes()}))


@app.command()
def scale(rows: Annotated[list[int], Option(help="It may be repeated.")] = [10_000, 1_000_000]) -> None:  # noqa: B006
    """The whole command on sheets with few distinct values: its CPU seconds and peak memory."""
    print("| From, to | Rows | Seconds | Peak MB |\n|" + " --- |" * 4)
    for count in rows:
        with TemporaryDirectory() as name:
            folder = Path(name)
            with (folder / "a.csv").open("w", newline="") as stream:
                writer = csv.writer(stream)
                writer.writerow(["id", "term", "again", "age"])
                values = (_VALUES[row % len(_VALUES)] for row in range(count))
                writer.writerows([f"P{row:07}", value, value[::-1], row % 90] for row, value in enumerate(values))
            for sheet, column, output in (
                ("a.csv", "term", "b.csv"),
                ("a.csv", "again", "c.xlsx"),
                ("c.xlsx", "term", "d.xlsx"),
            ):
                figures = in_fresh_process("benchmarks.mapping", folder / sheet, column, folder / output)
                formats = f"{Path(sheet).suffix[1:]}, {Path(output).suffix[1:]}"
                print(f"| {formats} | {count:,} | {figures['seconds']:.0f} | {figures['megabytes']} |", flush=True)


if __name__ == "__main__":
    app()
