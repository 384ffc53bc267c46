"""The `genbioel` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from ..core.errors import InputError
from . import evaluate, kb, link, package, train
from .faults import warn
from .map import map_sheet

_CLOSED_PIPE = 141  # what a shell reports for any other program whose reader has left, as `head` does


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit
            sys.exit(_CLOSED_PIPE)


# Tracebacks must not show local variables, which hold users' text.
app = typer.Typer(
    cls=_Commands,
    help="Link biomedical text to concept ids.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(link.link)
app.command("map")(map_sheet)
for command in (
    link.lookup,
    train.pretrain,
    train.finetune,
    evaluate.evaluate,
    evaluate.score_ner,
    package.package,
):
    app.command()(command)
app.add_typer(kb.app, name="kb")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        app(prog_name="genbioel")
    except (InputError, OSError) as error:
        warn(error)
        sys.exit(1)
