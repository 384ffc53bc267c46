"""Options that several commands take."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from .faults import warn
lazy from ..kb.loading import files_of
lazy from ..linking.linker import Linker

Kb = Annotated[str, Option(help="A vocabulary file, a compiled folder, mesh, or scispacy:NAME.")]
Model = Annotated[str | None, Option(help="A model folder or hub name.", show_default="the shipped model")]
Types = Annotated[list[str] | None, Option("--types", "--type", help="Link only to concepts of these types.")]
Under = Annotated[list[str] | None, Option(help="Link only to these concepts and their descendants, by id.")]
Corrections = Annotated[list[Path] | None, Option(help="A reviewed file, whose verdicts win. Can be repeated.")]
Xrefs = Annotated[list[str] | None, Option(help="Add the concepts' codes in this source, such as UMLS or ICD10CM.")]
Ner = Annotated[
    str | None,
    Option(
        help="What finds the mentions: kb for the vocabulary's own finder, shipped for our NER, or a spaCy pipeline.",
        show_default="the finder; in MeSH, of diseases and chemicals",
    ),
]
SpansKey = Annotated[str | None, Option(help="Take spans from this group of doc.spans.")]
InputFormat = Annotated[str | None, Option(help="The files' format, where it cannot be told from them.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def listed(values: list[str] | None) -> list[str]:
    """An option can be repeated, or list its values with commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def files_loaded(kb: str, *models: str | None) -> list[str | Path]:
    """The files and folders that a vocabulary and some models are read from, which no output may replace."""
    return [Path(__file__).parents[1] / "assets", *files_of(kb), *filter(None, models)]


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show warnings as the command's own messages, without a line of our source."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: warn(message)
        yield


@dataclass(frozen=True)
class Linking:
    """The options of every command that links. After `kb` and `model`, each is a field of `LinkerSettings`."""

    kb: Kb = "mesh"
    model: Model = None
    mode: Annotated[str, Option(help="hybrid, lexical or generative.")] = "hybrid"
    labels: Annotated[list[str] | None, Option("--labels", "--label", help="Link only spans with these labels.")] = None
    types: Types = None
    under: Under = None
    corrections: Corrections = None
    k: Annotated[int, Option("--k", "-k", help="Candidates to keep for each mention.")] = 5
    depth: Annotated[int | None, Option(help="Candidates that each search looks for.", show_default="the model's")] = (
        None
    )
    threshold: Annotated[float | None, Option(help="The least score to link at.", show_default="the model's")] = None
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto"
    precision: Annotated[str, Option(help="auto, fp32, bf16 or int8.")] = "auto"

    def settings(self) -> dict[str, Any]:
        values = {name: value for name, value in asdict(self).items() if name not in ("kb", "model")}
        values["corrections"] = tuple(map(str, self.corrections or ())) or None  # a comma in a path is the path's
        return {name: listed(value) or None if isinstance(value, list) else value for name, value in values.items()}

    def files(self) -> list[str | Path]:
        """All that the linker is read from, which no output may replace."""
        return [*files_loaded(self.kb, self.model), *(self.corrections or ())]

    def load(self) -> Linker:
        with plain_warnings():
            linker = Linker.load(self.kb, self.model, **self.settings())
        if not linker.calibrated:
            echo("Scores are uncalibrated: they order the candidates, but are not probabilities.", err=True)
        return linker


def with_linking(*left_out: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the fields of `Linking` as options, which it receives together as its parameter `linking`."""
    shared = {name: one for name, one in inspect.signature(Linking).parameters.items() if name not in left_out}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**values: Any) -> None:
            linking = Linking(**{name: values.pop(name) for name in shared})
            command(linking=linking, **values)

        own = inspect.signature(command).parameters.values()
        parameters = [
            one.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for parameter in own
            for one in (shared.values() if parameter.name == "linking" else [parameter])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate
