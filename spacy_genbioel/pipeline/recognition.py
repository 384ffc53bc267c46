"""What finds the mentions, for each vocabulary and `ner` setting. Every command and `load` ask here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..kb import DEFAULT_KB

SHIPPED_NER = Path(__file__).parents[1] / "assets" / "ner"
FINDER_NAME, SHIPPED_NAME = "kb", "shipped"
_MESH_LABELS = ("DISEASE", "CHEMICAL")  # all of MeSH would include "patients" and "risk"


class Recognition(NamedTuple):
    ner: str | Path | None = None  # a spaCy pipeline, whose entities are linked; None is the finder
    labels: tuple[str, ...] = ()  # what the finder looks for, where the user's settings do not say


def recognition_for(kb: str | Path, ner: str | Path | None, settings: Mapping[str, Any]) -> Recognition:
    if ner not in (None, FINDER_NAME):
        return Recognition(SHIPPED_NER if ner == SHIPPED_NAME else ner)
    is_whole_mesh = isinstance(kb, str) and kb.lower() == DEFAULT_KB
    is_whole_mesh &= not any(map(settings.get, ("labels", "types", "under")))
    return Recognition(labels=_MESH_LABELS if is_whole_mesh and ner is None else ())
