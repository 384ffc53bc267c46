"""From the `kb` setting to a vocabulary, and to its trie."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..core.cache import UnwritableCache, cached_folder, file_digest
from ..core.errors import InputError
from .compile import compile_vocabulary
from .concept import Concept
from .merge import merge
from .readers import ReadOptions, read_source, source_files
from .readers.records import read_objects
from .readers.scispacy import SCISPACY_PREFIX, read_scispacy, scispacy_key
from .vocabulary import MANIFEST, Savable, Vocabulary

DEFAULT_KB = "mesh"
_BUILT_IN = {"mesh": Path(__file__).parents[1] / "assets" / "mesh" / "mesh.jsonl.xz"}

KbSource = str | PathLike[str] | Vocabulary | Iterable[Concept | dict[str, Any]] | Mapping[str, Any]


_Part = TypeVar("_Part", bound=Savable)


def _locate(source: str | PathLike[str]) -> Path:
    path = _BUILT_IN.get(source.lower()) if isinstance(source, str) else None
    path = path or Path(source).expanduser()
    if not path.exists():
        raise InputError(f"no such vocabulary file or folder (built in: {', '.join(_BUILT_IN)})", source)
    return path


def files_of(source: str | PathLike[str]) -> list[Path]:
    """The compiled folder, or every file, that a source is read from."""
    if str(source).startswith(SCISPACY_PREFIX):
        return [Path(str(source).removeprefix(SCISPACY_PREFIX))]
    path = _locate(source)
    return [path] if is_compiled(path) else source_files(path)


def is_compiled(path: Path) -> bool:
    return (path / MANIFEST).exists()


def read_concepts(source: str | PathLike[str], options: ReadOptions | None = None) -> Iterable[Concept]:
    """The entries of a source file, a compiled folder or a built-in vocabulary."""
    if str(source).startswith(SCISPACY_PREFIX):
        return read_scispacy(str(source))
    path = _locate(source)
    return Vocabulary.open(path) if is_compiled(path) else read_source(path, options or ReadOptions())


def load_vocabulary(kb: KbSource = DEFAULT_KB, types: Sequence[str] | None = None) -> Vocabulary:
    """Open `kb`, compiling it if need be, and keep the concepts that have one of `types`."""
    if isinstance(kb, Vocabulary):
        vocabulary = kb
    elif isinstance(kb, str | PathLike):
        vocabulary = _open_or_compile(kb)
    else:
        vocabulary = compile_vocabulary(merge([read_objects(kb)]))
    return _restrict(vocabulary, sorted(set(types))) if types else vocabulary


def _open_or_compile(source: str | PathLike[str]) -> Vocabulary:
    if str(source).startswith(SCISPACY_PREFIX):
        name, key = str(source), scispacy_key(str(source))
    elif is_compiled(path := _locate(source)):
        return Vocabulary.open(path)
    else:
        name, key = path.name, [file_digest(file) for file in source_files(path)]

    def write(folder: Path) -> None:
        compile_vocabulary(merge([read_concepts(source)]), [name]).save(folder)

    return Vocabulary.open(cached_folder("kb", key, write))


def _may_cache(vocabulary: Vocabulary) -> bool:
    return vocabulary.folder is not None and not vocabulary.holds_mentions


def _restrict(vocabulary: Vocabulary, types: list[str]) -> Vocabulary:
    """Compile the allowed concepts on their own, so that no search ever sees another."""
    if vocabulary.facts.get("restricted_to") == types:
        return vocabulary
    if unknown := sorted(set(types) - set(vocabulary.types)):
        known = ", ".join(vocabulary.types) or "none"
        raise InputError(f"types: the vocabulary has no type {', '.join(unknown)}; its types are: {known}")

    def build() -> Vocabulary:
        rows, numbers = vocabulary.concept_types.gather(np.arange(len(vocabulary)))
        allowed = np.unique(rows[np.isin(numbers, [vocabulary.types.index(name) for name in types])])
        restricted = compile_vocabulary(map(vocabulary.concept, allowed), vocabulary.facts["sources"])
        restricted.facts["restricted_to"] = types
        return restricted

    if not _may_cache(vocabulary):
        return build()
    key = (vocabulary.facts["fingerprint"], types)
    return Vocabulary.open(cached_folder("kb", key, lambda folder: build().save(folder)))


def load_derived(
    vocabulary: Vocabulary, name: str, open_folder: Callable[[Path], _Part], build: Callable[[], _Part]
) -> _Part:
    """Something built over a vocabulary: the one saved with it under `name`, or else a cached or new one."""
    if vocabulary.folder and (vocabulary.folder / name).is_dir():
        return open_folder(vocabulary.folder / name)
    if not _may_cache(vocabulary):
        return build()
    try:
        return open_folder(cached_folder(name, vocabulary.facts["fingerprint"], lambda folder: build().save(folder)))
    except UnwritableCache:  # a saved pipeline needs no cache, even one whose indexes are of an earlier release
        return build()
