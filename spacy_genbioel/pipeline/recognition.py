"""What finds the mentions, for each vocabulary and `ner` setting. Every command and `load` ask here."""

from pathlib import Path
from typing import NamedTuple

from ..kb import DEFAULT_KB

SHIPPED_NER = Path(__file__).parents[1] / "assets" / "ner"
FINDER_NAME, SHIPPED_NAME = "kb", "shipped"


class Recognition(NamedTuple):
    ner: str | Path | None  # a spaCy pipeline, whose entities are linked
    finds: bool  # whether the finder adds the vocabulary's own mentions, where the pipeline has none


_FOR_MESH = Recognition(SHIPPED_NER, finds=False)


def recognition_for(kb: str | Path, ner: str | Path | None) -> Recognition:
    if ner is None and isinstance(kb, str) and kb.lower() == DEFAULT_KB:
        return _FOR_MESH
    if ner in (None, FINDER_NAME):
        return Recognition(None, finds=True)
    return Recognition(SHIPPED_NER if ner == SHIPPED_NAME else ner, finds=False)
