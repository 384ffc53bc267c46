"""Options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

if TYPE_CHECKING:
    from ..linking.linker import Linker

Kb = Annotated[str, Option(help="A vocabulary file, a compiled folder, mesh, or scispacy:NAME.")]
Model = Annotated[str | None, Option(help="A model folder or hub name.", show_default="the shipped model")]
Mode = Annotated[str, Option(help="hybrid or generative.")]
Labels = Annotated[list[str] | None, Option("--labels", "--label", help="Link only spans with these labels.")]
Types = Annotated[list[str] | None, Option("--types", "--type", help="Link only to concepts of these types.")]
K = Annotated[int, Option("--k", "-k", help="Candidates to keep for each mention.")]
Threshold = Annotated[float | None, Option(help="The least score to link at.", show_default="the model's")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str, Option(help="auto, fp32, bf16 or int8.")]
Ner = Annotated[str | None, Option(help="A spaCy pipeline that finds the entities.", show_default="the shipped NER")]
SpansKey = Annotated[str | None, Option(help="Take spans from this group of doc.spans.")]
InputFormat = Annotated[str | None, Option(help="The files' format, where it cannot be told from them.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def listed(values: list[str] | None) -> list[str]:
    """An option can be repeated, or list its values with commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def files_loaded(kb: str, *models: str | None) -> list[str | Path]:
    """The files and folders that a vocabulary and some models are read from, which no output may replace."""
    from ..kb.loading import files_of

    return [Path(__file__).parents[1] / "assets", *files_of(kb), *filter(None, models)]


def load_linker(kb: str, model: str | None, **settings: Any) -> "Linker":
    from ..linking.linker import Linker

    lists = {name: listed(settings[name]) for name in ("labels", "types") if name in settings}
    linker = Linker.load(kb, model, **settings | lists)
    if not linker.calibrated:
        echo("Scores are uncalibrated: they order the candidates, but are not probabilities.", err=True)
    return linker
