"""A model folder as one object: it opens, checks and saves all the parts."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..core.manifest import Manifest
from ..core.output import writing_folder
from ..embeddings import word_vectors as word_vector_files
from ..embeddings.word_vectors import WordVectors
from ..finding import model as finder_files
from ..finding.model import FinderModel
from ..generator.checkpoint import Checkpoint
from ..generator.hub import find_model
from ..kb import Vocabulary
from ..ranking import classifier as classifier_files
from ..ranking import ranker as ranker_files
from ..ranking.classifier import Classifier
from ..ranking.ranker import Ranker
from ..retrieval import priors as prior_files
from ..retrieval.priors import Priors
from ..table import Indexes
from ..table import contrasts as contrast_files
from ..table.contrasts import Contrasts

DEFAULT_MODEL = Path(__file__).parents[1] / "assets" / "model"
KIND = "model"

Record = dict[str, Any]  # names and sizes of data, never the data


def _checked(folder: Path) -> dict[str, list[Record]] | None:
    """Check every file against the manifest, if there is one, and return what that says the parts learnt from."""
    manifest = Manifest.read(folder)
    if manifest is None:
        return None
    records = dict(manifest.facts.get("learnt_from", {}))
    for name in manifest.files:
        if name == prior_files.FILE_NAME and not (folder / name).exists():  # deleting it turns the priors off
            records.pop("priors", None)
        else:
            manifest.check(name)
    return records


@dataclass(frozen=True)
class Model:
    checkpoint: Checkpoint
    word_vectors: WordVectors
    contrasts: Contrasts
    ranker: Ranker
    priors: Priors
    classifier: Classifier | None
    finder: FinderModel
    learnt_from: dict[str, list[Record]]  # for each part, the data of each time that it was trained

    @classmethod
    def open(cls, source: str | PathLike[str] | None = None) -> Self:
        """A folder, a hub name or the shipped model. Any BART will do: it takes the shipped word vectors and finder."""
        folder = DEFAULT_MODEL if source is None else find_model(source)
        records = _checked(folder)
        checkpoint = Checkpoint.open(folder)
        if records is None:
            checkpoint.check_values()
            records = {"generator": [stage.get("data", {}) for stage in checkpoint.spec.training]}
        files = {"word_vectors": word_vector_files.FILE_NAME, "finder": finder_files.FILE_NAME}
        homes = {part: folder if (folder / name).exists() else DEFAULT_MODEL for part, name in files.items()}
        if borrowed := [part for part in homes if homes[part] != folder]:
            shipped = _checked(DEFAULT_MODEL) or {}
            records |= {part: shipped.get(part, []) for part in borrowed}
        return cls(
            checkpoint,
            WordVectors.open(homes["word_vectors"]),
            Contrasts.open(folder) if (folder / contrast_files.FILE_NAME).exists() else Contrasts(),
            Ranker.open(folder) if (folder / ranker_files.FILE_NAME).exists() else Ranker.unfitted(),
            Priors.open(folder) if (folder / prior_files.FILE_NAME).exists() else Priors({}),
            Classifier.open(folder) if (folder / classifier_files.FOLDER).exists() else None,
            FinderModel.open(homes["finder"]),
            records,
        )

    def taught(self, data: Record, afresh: bool = False, **parts: Any) -> Self:
        """With some parts replaced by ones that have also, or with `afresh` only, learnt from `data`."""
        names = ["generator" if name == "checkpoint" else name for name in parts]
        records = {name: [*([] if afresh else self.learnt_from.get(name, [])), data] for name in names}
        return replace(self, learnt_from=self.learnt_from | records, **parts)

    def indexes(self, kb: Vocabulary) -> Indexes:
        return Indexes(kb, self.checkpoint.codec, self.word_vectors, self.contrasts)

    def save(self, folder: str | PathLike[str], standalone: bool = False) -> None:
        """With `standalone`, an adapter is merged into its base, so that the folder needs no other."""
        with writing_folder(Path(folder), KIND, facts={"learnt_from": self.learnt_from}) as scratch:
            if self.checkpoint.spec.base and not standalone:
                self.checkpoint.save_adapter(scratch, self.checkpoint.adapter())
            else:
                self.checkpoint.save_whole(scratch, self.checkpoint.weights())
            self.word_vectors.save(scratch)
            self.finder.save(scratch)
            if self.ranker.calibrated:
                self.ranker.save(scratch)
            if self.contrasts.words:
                self.contrasts.save(scratch)
            if self.priors.uses:
                self.priors.save(scratch)
            if self.classifier:
                self.classifier.save(scratch)
