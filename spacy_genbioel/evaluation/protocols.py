"""Linking a corpus's gold mentions, under the `strict` or the `paper` protocol."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..corpora.document import Annotation, Document
from ..corpora.gold import GoldMention, gold_mentions
from ..linking.link import Link
from ..linking.linker import Linker
from .recall import gold_rank, gold_rows

Protocol = Literal["strict", "paper"]


class Outcome(NamedTuple):
    document: Document
    gold: GoldMention
    link: Link
    rank: int | None  # of the first right candidate, from 1


@dataclass
class Run:
    protocol: Protocol
    outcomes: list[Outcome]
    dropped: dict[str, int]
    outside_vocabulary: int  # among the counted mentions


def _overlapping(annotations: Iterable[Annotation]) -> set[int]:
    """The `id()` of each annotation that overlaps another."""
    found, furthest = set(), None
    for note in sorted(annotations, key=lambda note: note.start):
        if furthest and note.start < furthest.end:
            found |= {id(note), id(furthest)}
        if not furthest or note.end > furthest.end:
            furthest = note
    return found


def link_corpus(linker: Linker, documents: list[Document], protocol: Protocol = "strict") -> Run:
    """`strict` counts every mention that has an id. A threshold costs recall only where the user set one."""
    is_paper, kb = protocol == "paper", linker.kb
    dropped = Counter(no_id=0, overlapping=0, outside_vocabulary=0, other_label=0)
    kept: list[list[GoldMention]] = []
    for document in documents:
        dropped["no_id"] += sum(not note.ids for note in document.annotations)
        overlapping = _overlapping(document.linked()) if is_paper else set()
        kept.append([])
        for gold in gold_mentions(document, linker.context_chars, split_composites=is_paper):
            if gold.mention.label and not linker.settings.covers(gold.mention.label):
                dropped["other_label"] += 1
            elif id(gold.annotation) in overlapping:
                dropped["overlapping"] += 1
            elif is_paper and not gold_rows(kb, gold.ids):
                dropped["outside_vocabulary"] += 1
            else:
                kept[-1].append(gold)
    links = linker.link_documents([gold.mention for gold in own] for own in kept)
    outcomes = [
        Outcome(
            document,
            gold,
            link,
            None if linker.settings.threshold and not link.ids else gold_rank(kb, link, gold.ids, is_paper),
        )
        for document, own, own_links in zip(documents, kept, links, strict=True)
        for gold, link in zip(own, own_links, strict=True)
    ]
    outside = sum(not gold_rows(kb, outcome.gold.ids) for outcome in outcomes)
    return Run(protocol, outcomes, dict(dropped), outside)
