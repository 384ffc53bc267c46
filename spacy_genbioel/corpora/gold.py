"""Annotated mentions, as training and evaluation take them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..generator.format import MAX_CONTEXT_CHARS
from ..kb import Concept
from ..mentions.abbreviations import expand, find_abbreviations
from ..mentions.context import mentions_in
from ..mentions.mention import Mention
from .document import Annotation, Document


class GoldMention(NamedTuple):
    mention: Mention
    ids: tuple[str, ...]
    annotation: Annotation


def document_mentions(document: Document, annotations: list[Annotation], context_chars: int) -> list[Mention]:
    if not document.is_prose:
        return [Mention(document.text[note.start : note.end], note.label) for note in annotations]
    mentions = mentions_in(document.text, ((note.start, note.end, note.label) for note in annotations), context_chars)
    return [
        mention._replace(text=document.text_of(note)) if note.fragments else mention
        for note, mention in zip(annotations, mentions, strict=True)
    ]


def gold_mentions(
    document: Document, context_chars: int = MAX_CONTEXT_CHARS, split_composites: bool = False
) -> list[GoldMention]:
    """The mentions that have an id. A composite is split only where the corpus gives its parts."""
    annotations, gold = list(document.linked()), []
    has_parts = split_composites and any(note.parts for note in annotations)
    long_forms = find_abbreviations(document.text).first if has_parts else {}
    for note, mention in zip(annotations, document_mentions(document, annotations, context_chars), strict=True):
        if not (split_composites and note.parts):
            gold.append(GoldMention(mention, note.ids, note))
            continue
        for place, part in enumerate(note.parts):
            ids = (note.ids[place],) if len(note.parts) == len(note.ids) else note.ids
            gold.append(GoldMention(mention._replace(text=expand(part, long_forms), short_form=""), ids, note))
    return gold


def mentions_as_names(documents: Iterable[Document]) -> list[Concept]:
    """For each annotated id, how often each mention stood for it. Abbreviations count as their long forms."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for mention, ids, _ in gold_mentions(document, 0, split_composites=True):
            if len(ids) == 1:
                counts[ids[0]][" ".join(mention.text.split())] += 1
    return [Concept(concept_id, (), mentions=tuple(uses.items())) for concept_id, uses in counts.items()]
