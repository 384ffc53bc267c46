"""What the readers share: a concept from names of several kinds, replaced ids, and the count of what was left out."""

import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from tqdm import tqdm

from ..concept import Concept

Name = tuple[str, str]  # its text and its kind

# Where a source gives one name twice, the closer kind counts.
_CLOSENESS = {"preferred": 0, "abbreviation": 1, "exact": 2, "narrow": 3, "broad": 4, "related": 5}


def distinct(values: Iterable[str], but: str = "") -> tuple[str, ...]:
    return tuple(dict.fromkeys([value for value in values if value and value != but])) if values else ()


def make_concept(
    concept_id: str,
    names: Iterable[Name],
    *,
    alt_ids: Iterable[str] = (),
    types: Iterable[str] = (),
    definition: str = "",
    parents: Iterable[str] = (),
    xrefs: Iterable[str] = (),
) -> Concept:
    """The first name is the canonical one. Repeats and blanks are dropped."""
    kinds: dict[str, str] = {}
    for name, kind in names:
        if name and (name not in kinds or _CLOSENESS[kind] < _CLOSENESS[kinds[name]]):
            kinds[name] = kind
    return Concept(
        concept_id,
        tuple(kinds),
        distinct(alt_ids, concept_id),
        distinct(types),
        definition,
        parents=distinct(parents, concept_id),
        xrefs=distinct(xrefs),
        kinds=tuple(kinds.values()),
    )


def former_ids(successors: Mapping[str, str], live: Container[str]) -> dict[str, list[str]]:
    """For each live id, the ids that it replaced, however many steps ago. A cycle leads nowhere."""
    ends: dict[str, str | None] = {}
    former = defaultdict(list)
    for start in successors:
        chain, current = [], start
        while current in successors and current not in live and current not in ends:
            ends[current] = None
            chain.append(current)
            current = successors[current]
        end = current if current in live else ends.get(current)
        if end is not None and chain:
            ends.update(dict.fromkeys(chain, end))
            former[end] += chain
    return dict(former)


def report_left_out(path: Path, counts: Mapping[str, int]) -> None:
    """Say on stderr what a source holds that is not in the vocabulary, as in {"retired rows": 3}."""
    if parts := [f"{what}: {count:,}" for what, count in counts.items() if count]:
        tqdm.write(f"{path}: left out {'; '.join(parts)}", file=sys.stderr)  # above any progress bar
