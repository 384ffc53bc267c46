"""`genbioel package`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from . import options
from .link import Cues
lazy from ..pipeline.linking_pipe import LinkingPipe
lazy from ..pipeline.loading import load
lazy from ..pipeline.packaging import build_wheel, check_package_name


@options.with_linking("device", "precision")  # the wheel is for other machines
def package(
    output: Annotated[Path, Argument(help="The folder to write the wheel into.")],
    name: Annotated[str, Option(help="The pipeline's name, in lower-case letters, digits and underscores.")],
    linking: options.Linking,
    ner: options.Ner = None,
    spans_key: Annotated[str | None, Option(help="The group of doc.spans for nested mentions, or an NER's.")] = None,
    cues: Cues = None,
    version: Annotated[str, Option(help="The wheel's version.")] = "0.1.0",
) -> None:
    """Make a wheel of a whole pipeline, with its vocabulary and model, which loads with no network."""
    check_package_name(name)
    nlp = load(linking.kb, linking.model, ner=ner, cues=cues, spans_key=spans_key, **linking.settings())
    with options.plain_warnings():
        linkers = [pipe.linker for _, pipe in nlp.components if isinstance(pipe, LinkingPipe)]
    sources = dict.fromkeys(source for linker in linkers for source in linker.kb.facts["sources"])
    wheel = build_wheel(nlp, output, name, version)
    echo(f'Wrote {wheel}\nAfter `pip install`, it loads as spacy.load("{nlp.lang}_{name}").')
    echo(
        f"The wheel holds every name of {', '.join(sources)}. "
        "If they are licensed, as UMLS and SNOMED CT are, share it only under that licence."
    )
    held = {
        "annotated mention": max(linker.kb.facts["annotated_mentions"] for linker in linkers),
        "reviewed wording": max(len(linker.corrections) for linker in linkers),
    }
    for what, count in held.items():
        if count:
            echo(f"It also holds {count:,} {what}{'s' * (count > 1)} from your text, which anyone who has it can read.")
