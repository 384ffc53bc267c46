"""Annotated mentions, as training and evaluation take them."""

from typing import NamedTuple

from ..linking.context import mentions_in
from ..linking.mention import Mention
from .document import Document


class GoldMention(NamedTuple):
    mention: Mention
    ids: tuple[str, ...]


def gold_mentions(document: Document, context_chars: int, split_composites: bool = False) -> list[GoldMention]:
    """The mentions that have an id. A composite is split only where the corpus gives its parts."""
    annotations = list(document.linked())
    mentions = mentions_in(document.text, ((a.start, a.end, a.label) for a in annotations), context_chars)
    gold = []
    for annotation, mention in zip(annotations, mentions, strict=True):
        if split_composites and len(annotation.parts) == len(annotation.ids):
            parts = zip(annotation.parts, annotation.ids, strict=True)
            gold += [GoldMention(mention._replace(text=part, short_form=""), (one,)) for part, one in parts]
        else:
            gold.append(GoldMention(mention, annotation.ids))
    return gold
