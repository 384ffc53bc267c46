"""`genbioel kb info`."""

import json
from typing import Annotated

from typer import Argument, Typer, echo

from . import options

app = Typer()
_EXAMPLES = 10


@app.command()
def info(
    kb: Annotated[str, Argument(help="A vocabulary file, a compiled folder or a built-in name.")],
    as_json: options.Json = False,
) -> None:
    """Show a vocabulary's counts, types and shared names."""
    from ..kb import load_vocabulary

    vocabulary = load_vocabulary(kb)
    facts = {key: value for key, value in vocabulary.facts.items() if key != "fingerprint"}
    shared = vocabulary.most_shared_names(_EXAMPLES)
    if as_json:
        echo(json.dumps(facts | {"most_shared": shared}, indent=1))
        return
    echo(f"{'sources':<20}{', '.join(facts['sources'])}")
    for key, value in facts.items():
        if isinstance(value, int) and (value or "parent" not in key):
            echo(f"{key.replace('_', ' '):<20}{value:,}")
    echo(f"{'types':<20}{', '.join(f'{name} ({count:,})' for name, count in facts['types'].items()) or 'none'}")
    for name, ids in shared.items():
        echo(f"{'shared':<20}{name}: {', '.join(ids[:_EXAMPLES])}{', …' * (len(ids) > _EXAMPLES)}")
