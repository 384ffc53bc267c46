"""`genbioel package`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from . import options


def package(
    output: Annotated[Path, Argument(help="The folder to write the wheel into.")],
    name: Annotated[str, Option(help="The pipeline's name, in lower-case letters, digits and underscores.")],
    kb: options.Kb = "mesh",
    model: options.Model = None,
    ner: options.Ner = None,
    version: Annotated[str, Option(help="The wheel's version.")] = "0.1.0",
    mode: options.Mode = "hybrid",
    labels: options.Labels = None,
    types: options.Types = None,
    threshold: options.Threshold = None,
) -> None:
    """Make a wheel of an NER, a vocabulary and a model, which loads with no network."""
    from ..pipeline.factories import LINKER
    from ..pipeline.loading import load
    from ..pipeline.packaging import build_wheel, check_package_name

    check_package_name(name)
    nlp = load(
        kb,
        model,
        ner=ner,
        mode=mode,
        labels=options.listed(labels) or None,
        types=options.listed(types) or None,
        threshold=threshold,
    )
    facts = nlp.get_pipe(LINKER).kb.facts  # type: ignore[attr-defined]
    wheel = build_wheel(nlp, output, name, version)
    echo(f'Wrote {wheel}\nAfter `pip install`, it loads as spacy.load("{nlp.lang}_{name}").')
    echo(
        f"The wheel holds every name of {', '.join(facts['sources'])}. "
        "If they are licensed, as UMLS and SNOMED CT are, share it only under that licence."
    )
    if facts["annotated_mentions"]:
        echo(
            f"It also holds {facts['annotated_mentions']:,} annotated mentions from your text, "
            "which anyone who has it can read."
        )
