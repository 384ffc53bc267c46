"""The default model keeps its accuracy on each kind of vocabulary. The mentions in `floor/` are model-labelled."""

from functools import cache
from pathlib import Path

import pytest

from spacy_genbioel import Linker, Mention

FOLDER = Path(__file__).parent / "floor"

# The spans' label, then floors in percent for recall@1 and for the recall and precision of the links that are made.
# Each leaves room for two more errors, since the number format differs between CPUs.
KINDS = {
    "diseases": ("DISEASE", 91, 91, 91),
    "chemicals": ("CHEMICAL", 93, 87, 93),
    "phenotypes": ("PHENOTYPE", 93, 82, 93),
    "anatomy": ("ANATOMY", 93, 93, 93),
    "cells": ("CELL", 93, 93, 93),
    "genes": ("GENE", 93, 90, 93),
    "species": ("SPECIES", 93, 84, 93),
    "procedures": ("PROCEDURE", 93, 90, 93),
    "spanish": ("DISEASE", 84, 74, 92),
}
FLOORS_OF_ALL = (97, 92, 98)


@cache
def outcomes(kind):
    """For each mention: whether it has a concept, whether its first candidate is that, and whether it was linked."""
    rows = [line.split("\t") for line in (FOLDER / f"{kind}.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    linker = Linker.load(FOLDER / f"{kind}.txt")
    assert {name for _, name in rows} <= {"-", *(concept.canonical_name for concept in linker.kb)}
    links = linker.link([Mention(text, KINDS[kind][0]) for text, _ in rows])
    return [
        (name != "-", bool(link) and link[0].canonical_name == name, bool(link.ids))
        for (_, name), link in zip(rows, links, strict=True)
    ]


def figures(*kinds):
    rows = [row for kind in kinds for row in outcomes(kind)]
    linkable, first_right, linked = map(sum, zip(*rows, strict=True))
    linked_right = sum(is_right and is_linked for _, is_right, is_linked in rows)
    return 100 * first_right / linkable, 100 * linked_right / linkable, 100 * linked_right / max(linked, 1)


@pytest.mark.parametrize("kind", [*KINDS, "all"])
def test_floor(kind):
    measured, floors = (figures(*KINDS), FLOORS_OF_ALL) if kind == "all" else (figures(kind), KINDS[kind][1:])
    named = zip(("recall@1", "recall", "precision"), measured, floors, strict=True)
    assert not {name: (figure, floor) for name, figure, floor in named if figure < floor}


if __name__ == "__main__":
    for title, kinds in {**{kind: [kind] for kind in KINDS}, "all": KINDS}.items():
        print(f"{title:<12}", *(f"{figure:5.1f}" for figure in figures(*kinds)))
