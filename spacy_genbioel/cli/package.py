"""`genbioel package`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from . import options


@options.with_linking("device", "precision")  # the wheel is for other machines
def package(
    output: Annotated[Path, Argument(help="The folder to write the wheel into.")],
    name: Annotated[str, Option(help="The pipeline's name, in lower-case letters, digits and underscores.")],
    linking: options.Linking,
    ner: options.Ner = None,
    version: Annotated[str, Option(help="The wheel's version.")] = "0.1.0",
) -> None:
    """Make a wheel of an NER, a vocabulary and a model, which loads with no network."""
    from ..pipeline.factories import LINKER
    from ..pipeline.loading import load
    from ..pipeline.packaging import build_wheel, check_package_name

    check_package_name(name)
    nlp = load(linking.kb, linking.model, ner=ner, **linking.settings())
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
