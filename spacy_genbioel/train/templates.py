"""Clauses that put a name in context, for KB-guided pre-training."""

from random import Random

from ..generator.format import Passage

_WITH_DEFINITION = (
    "{name} is defined as {text}",
    "{name} means {text}",
    "{name} refers to {text}",
    "{text} describes {name}",
    "{text} is what is known as {name}",
)
_WITH_SYNONYMS = (
    "{name} is also called {text}",
    "{name} goes by the names {text}",
    "{name} , or {text}",
    "{text} are other words for {name}",
    "{text} , that is , {name}",
)
_ALONE = ("{name} is a medical term", "the report mentions {name}", "we studied {name} in detail")


def in_clause(name: str, definition: str, other_names: list[str], rng: Random) -> Passage:
    """`name` beside its definition, else beside up to three other names, else alone."""
    text = definition or " , ".join(rng.sample(other_names, min(3, len(other_names))))
    template = rng.choice(_WITH_DEFINITION if definition else _WITH_SYNONYMS if other_names else _ALONE)
    left, right = template.split("{name}")
    return Passage(name, left.format(text=text), right.format(text=text))
