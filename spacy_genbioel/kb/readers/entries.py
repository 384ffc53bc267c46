"""What the readers share: a concept from names of several kinds, replaced ids, and other sources' codes."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace

from ..concept import Concept

LeftOut = Counter[str]  # what a source holds that gives no concept, as in {"retired rows": 3}
Name = tuple[str, str]  # its text and its kind

# Where a source gives one name twice, the closer kind counts.
_CLOSENESS = {"preferred": 0, "abbreviation": 1, "exact": 2, "narrow": 3, "broad": 4, "related": 5}


def distinct(values: Iterable[str], but: str = "") -> tuple[str, ...]:
    return tuple(dict.fromkeys([value for value in map(str.strip, values) if value and value != but])) if values else ()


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
    former: dict[str, list[str]] = defaultdict(list)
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


def sole_successors(replacements: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From (old id, new id) pairs. An id that was split between several has no successor."""
    successors: dict[str, str] = {}
    for old, new in replacements:
        successors[old] = new if successors.get(old, new) == new else ""
    return successors


def is_code_of(xref: str, prefix: str) -> bool:
    return xref.partition(":")[0].casefold() == prefix.casefold()


def with_codes(entries: Iterable[Concept], prefix: str) -> Iterator[Concept]:
    """Make the cross-references with this prefix alternate ids. One that several concepts cite equals none of them."""
    concepts = list(entries)
    cited = {(xref, concept.id) for concept in concepts for xref in concept.xrefs if is_code_of(xref, prefix)}
    citations = Counter(xref for xref, _ in cited)
    for concept in concepts:
        codes = [xref for xref in concept.xrefs if citations[xref] == 1]
        yield replace(concept, alt_ids=distinct([*concept.alt_ids, *codes], concept.id)) if codes else concept
