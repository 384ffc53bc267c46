"""A model's ranker: its scorers, and the search that they were fitted under."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from ..generator.search import Beams
from ..retrieval import source
from .features import feature
from .reranking import EARLIER_SCORE
from .scorer import Scorer
from .search import SearchSettings

FORMAT_VERSION = 3
FILE_NAME = "ranker.json"
_SCORERS = ("exact_ranker", "pre_ranker", "re_ranker")
# With no pre-ranker, nothing is known of how sure a generator is when it is right.
_UNGUIDED = SearchSettings(beams=Beams(2, margin=1.5, floor=-1e9))
_FIXED_BLEND = {
    "mean_log_prob": 0.5,
    "cosine": 3.0,
    "embedding": 3.0,
    "exact": 2.0,
    "annotated_uses": 1.0,
    "label_fits": 2.0,
    "label_disagrees": -2.0,
    "other_name_log_prob": 2.0,
    "context_embedding": 3.0,
    "completed_by_context": 1.0,
}


def _migrated_scorer(stored: dict[str, Any]) -> dict[str, Any]:
    features = [name.replace("meaning", "embedding").replace("screen", EARLIER_SCORE) for name in stored["features"]]
    (weights, biases), *rest = stored["layers"]
    kept = [name != "linked_in_document" for name in features]  # format 1's; it reads as 0
    return stored | {
        "features": np.array(features)[kept].tolist(),
        "layers": [(np.array(weights)[kept], biases), *rest],
    }


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 had other names for the scorers and some features, and all ran under the same search."""
    first, second = stored.pop("screen"), stored.pop("judge")
    search = (SearchSettings() if first else _UNGUIDED)._asdict()
    scorers = {"pre_ranker": first and _migrated_scorer(first), "re_ranker": _migrated_scorer(second)}
    return stored | scorers | {"search": search}


@dataclass(frozen=True)
class Ranker:
    re_ranker: Scorer  # sees the generator's scores
    pre_ranker: Scorer | None = None  # decides, before the generator runs, what it needs to score
    exact_ranker: Scorer | None = None  # for a mention that is exactly one concept's name
    search: SearchSettings = _UNGUIDED
    exact_score: float = 1.0  # for a prior and, with no `exact_ranker`, for such a name
    threshold: float = 0.0
    calibrated: bool = False

    @classmethod
    def unfitted(cls) -> Self:
        """For a model that comes without a ranker."""
        return cls(Scorer.linear(_FIXED_BLEND, -2))

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        path = model_folder / FILE_NAME
        stored = read_versioned_json(path, FORMAT_VERSION)
        try:
            stored = _migrated(stored) if "judge" in stored else stored
            search = stored.pop("search")
            search = SearchSettings(**search | {"sources": tuple(search["sources"]), "beams": Beams(*search["beams"])})
            scorers = {name: Scorer.from_json(own) for name in _SCORERS if (own := stored.pop(name, None))}
            stored.update(scorers)
            ranker = cls(**stored, search=search)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"is not a ranker: {error}", path) from None
        needed = {*search.sources, *(column for scorer in scorers.values() for column in scorer.columns)}
        if unknown := needed - {*source.entries, *feature.entries, EARLIER_SCORE}:
            raise InputError(f"needs {', '.join(sorted(unknown))}, which this release does not compute", path)
        return ranker

    def save(self, model_folder: Path) -> None:
        parts = {name: (scorer := getattr(self, name)) and scorer.to_json() for name in _SCORERS}
        parts["search"] = self.search._asdict()
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, **vars(self), **parts})
