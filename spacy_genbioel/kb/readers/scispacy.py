"""scispaCy's vocabularies, through its own loader: `scispacy:umls`, or `scispacy:` and a file."""

from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

lazy from scispacy import linking_utils

from ...core.cache import file_digest
from ...core.errors import InputError
from ..concept import Concept
from .records import read_objects

SCISPACY_PREFIX = "scispacy:"
# Its release declares an older Python, for the sake of its linker's nmslib. Its loaders need neither.
_INSTALL = "pip install --no-deps --ignore-requires-python scispacy==0.6.2"
_LOADERS = {
    "umls": "UmlsKnowledgeBase",
    "mesh": "Mesh",
    "go": "GeneOntology",
    "hpo": "HumanPhenotypeOntology",
    "rxnorm": "RxNorm",
}


def scispacy_key(source: str) -> list[str]:
    """What the vocabulary's content depends on: the file, or the release that pins its address."""
    try:
        release = version("scispacy")
    except PackageNotFoundError:
        raise InputError(f"{source} needs scispaCy: {_INSTALL}") from None
    file = Path(source.removeprefix(SCISPACY_PREFIX))
    return [source, release, file_digest(file) if file.is_file() else ""]


def read_scispacy(source: str) -> Iterator[Concept]:
    is_file = bool(scispacy_key(source)[-1])

    name = source.removeprefix(SCISPACY_PREFIX)
    if name not in _LOADERS and not is_file:
        raise InputError(f"{source}: expected a file, or one of {', '.join(_LOADERS)}")
    try:
        loaded = linking_utils.KnowledgeBase(name) if is_file else getattr(linking_utils, _LOADERS[name])()
    except OSError as error:
        raise InputError(f"{source}: scispaCy could not fetch it ({type(error).__name__})") from None
    return read_objects(entity._asdict() for entity in loaded.cui_to_entity.values())
