"""The `genbioel` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import sys

import typer

from ..core.errors import InputError
from . import evaluate, kb, link, package, train

# Tracebacks must not show local variables, which hold users' text.
app = typer.Typer(
    help="Link biomedical text to concept ids.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    link.link,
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
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="genbioel")
    except (InputError, OSError) as error:
        sys.exit(f"genbioel: {error}")
