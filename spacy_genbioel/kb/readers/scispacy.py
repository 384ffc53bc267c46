"""scispaCy's vocabularies, through its own loader: `scispacy:umls`, or `scispacy:` and a file."""

from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ...core.cache import file_digest
from ...core.errors import InputError
from ..concept import Concept
from .records import read_objects

SCISPACY_PREFIX = "scispacy:"


def scispacy_key(source: str) -> list[str]:
    """What the vocabulary's content depends on: the file, or the release that pins its address."""
    try:
        release = version("scispacy")
    except PackageNotFoundError:
        raise InputError(f"{source} needs scispaCy: install spacy-genbioel with its `scispacy` extra") from None
    file = Path(source.removeprefix(SCISPACY_PREFIX))
    return [source, release, file_digest(file) if file.is_file() else ""]


def read_scispacy(source: str) -> Iterator[Concept]:
    is_file = bool(scispacy_key(source)[-1])
    from scispacy.candidate_generation import DEFAULT_KNOWLEDGE_BASES
    from scispacy.linking_utils import KnowledgeBase

    name = source.removeprefix(SCISPACY_PREFIX)
    if name not in DEFAULT_KNOWLEDGE_BASES and not is_file:
        raise InputError(f"{source}: expected a file, or one of {', '.join(DEFAULT_KNOWLEDGE_BASES)}")
    try:
        loaded = KnowledgeBase(name) if is_file else DEFAULT_KNOWLEDGE_BASES[name]()
    except OSError as error:
        raise InputError(f"{source}: scispaCy could not fetch it ({type(error).__name__})") from None
    return read_objects(entity._asdict() for entity in loaded.cui_to_entity.values())
