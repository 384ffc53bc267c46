"""From the `kb` setting to a vocabulary, and to its trie."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.cache import UnwritableCache, cached, file_digest
from ..core.errors import InputError
from ..core.files import Source, opened
from .compile import compile_vocabulary
from .concept import Concept
from .merge import merge
from .readers import ReadOptions, read_source, source_files
from .readers.records import read_objects
from .readers.scispacy import SCISPACY_PREFIX, read_scispacy, scispacy_key
from .restrict import Restriction
from .store import Index
from .vocabulary import RECORD, Vocabulary

DEFAULT_KB = "mesh"
_BUILT_IN = {"mesh": Path(__file__).parents[1] / "assets" / "mesh" / "mesh.jsonl.xz"}
_RECORD_START = re.compile(rb'{\s*"format_version":')

KbSource = str | PathLike[str] | Vocabulary | Iterable[Concept | dict[str, Any]] | Mapping[str, Any]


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
    return [path] if is_compiled(path) or Source(path).is_pipe else source_files(path)


def is_compiled(path: Path) -> bool:
    """Whether we wrote this folder, damaged or not. A user's own file can be called `vocabulary.json` too."""
    if (path / "synonym_concepts.npy").exists():
        return True
    if not (path / RECORD).is_file():
        return False
    with opened(path / RECORD) as stream:
        return bool(_RECORD_START.match(stream.read(64)))


def read_concepts(source: str | PathLike[str], options: ReadOptions | None = None) -> Iterable[Concept]:
    """The entries of a source file, a compiled folder or a built-in vocabulary."""
    if str(source).startswith(SCISPACY_PREFIX):
        return read_scispacy(str(source))
    path = _locate(source)
    return Vocabulary.open(path) if is_compiled(path) else read_source(path, options or ReadOptions())


def load_vocabulary(
    kb: KbSource = DEFAULT_KB, types: Sequence[str] | None = None, under: Sequence[str] | None = None
) -> Vocabulary:
    """Open `kb`, compiling it if need be.

    `types` keeps the concepts that have one of them. `under` keeps the concepts with these ids, and their descendants.
    """
    if isinstance(kb, Vocabulary):
        vocabulary = kb
    elif isinstance(kb, str | PathLike):
        vocabulary = _open_or_compile(kb)
    else:
        vocabulary = compile_vocabulary(merge([read_objects(kb)]))
    restriction = Restriction.of(vocabulary, _listed(types), _listed(under))
    if restriction is None:
        return vocabulary
    if not _may_cache(vocabulary):
        return restriction.build()
    return cached("kb", restriction.key, lambda folder: restriction.build().save(folder), Vocabulary.open)


def _listed(setting: Sequence[str] | None) -> list[str]:
    return [setting] if setting and isinstance(setting, str) else sorted(set(map(str, setting or ())))


def _open_or_compile(source: str | PathLike[str]) -> Vocabulary:
    def build() -> Vocabulary:
        return compile_vocabulary(merge([read_concepts(source)]), [name])

    if str(source).startswith(SCISPACY_PREFIX):
        name, key = str(source), scispacy_key(str(source))
    elif is_compiled(path := _locate(source)):
        return Vocabulary.open(path)
    else:
        name, files = path.name, files_of(path)
        if any(Source(file).is_pipe for file in files):  # it gives its bytes once, so none are left for a key
            return build()
        key = [name, *map(file_digest, files)]
    return cached("kb", key, lambda folder: build().save(folder), Vocabulary.open)


def _may_cache(vocabulary: Vocabulary) -> bool:
    return vocabulary.folder is not None and not vocabulary.holds_mentions


def load_derived[Derived: Index](
    vocabulary: Vocabulary, name: str, open_folder: Callable[[Path, Vocabulary], Derived], build: Callable[[], Derived]
) -> Derived:
    """Something built over a vocabulary: the one saved with it under `name`, or else a cached or new one."""
    if vocabulary.folder and (vocabulary.folder / name).is_dir():
        return open_folder(vocabulary.folder / name, vocabulary)
    if not _may_cache(vocabulary):
        return build()
    key = vocabulary.fingerprint
    try:
        return cached(
            name, key, lambda folder: build().save(folder, key), lambda folder: open_folder(folder, vocabulary)
        )
    except UnwritableCache:  # a saved pipeline needs no cache, even one whose indexes are of an earlier release
        return build()
