"""Which files in a folder we wrote, and may therefore replace."""

from collections.abc import Iterator
from pathlib import Path

from .errors import InputError
from .files import read_json
from .manifest import MANIFEST, Manifest

SCRATCH_PATTERN = ".genbioel-*.part"
_MODEL_FILES = (
    "generator.json adapter.safetensors model.safetensors config.json tokenizer.json ranker.json precedents.json "
    "word_vectors.safetensors classifier/classifier.json classifier/concepts.safetensors classifier/config.json "
    "classifier/model.safetensors classifier/tokenizer.json classifier/tokenizer_config.json"
)
_INDEX_RECORDS = ("trie-*/trie.json", "words-*/words.json", "meanings-*/meanings.json")


def _record(path: Path) -> dict | None:
    """The content of a JSON file that we wrote, which a user's file of the same name is not."""
    try:
        content = read_json(path) if path.is_file() else None
    except InputError:
        return None
    return content if isinstance(content, dict) and "format_version" in content else None


def _arrays(path: Path) -> list[Path]:
    names = (_record(path) or {}).get("arrays")
    return [path, *(path.parent / f"{name}.npy" for name in names)] if isinstance(names, list) else []


def _unlisted(folder: Path, kind: str) -> Iterator[Path]:
    """What version 0.1, which had no manifest, wrote into a folder of this kind."""
    if kind == "linker":
        yield from own_files(folder / "kb", "vocabulary") | own_files(folder / "model", "model")
    elif kind == "vocabulary" and (files := _arrays(folder / "vocabulary.json")):
        yield from files
        yield from (file for pattern in _INDEX_RECORDS for path in folder.glob(pattern) for file in _arrays(path))
    elif kind == "model" and _record(folder / "generator.json"):
        yield from (folder / name for name in _MODEL_FILES.split())


def _listed(manifest: Manifest) -> Iterator[Path]:
    yield manifest.folder / MANIFEST
    for path in map(manifest.folder.joinpath, manifest.files):
        is_inner = path.name == MANIFEST and manifest.folder in path.parent.parents and ".." not in path.parts
        inner = Manifest.read(path.parent) if is_inner else None
        yield from _listed(inner) if inner else [path]


def own_files(folder: Path, kind: str) -> set[Path]:
    """The files of the vocabulary, model or linker that we saved in `folder`, if it holds one of that kind."""
    try:
        manifest = Manifest.read(folder)
        if manifest is None:
            return set(_unlisted(folder, kind))
        return set(_listed(manifest)) if manifest.kind == kind else set()
    except InputError:  # another program's manifest, or one that is too damaged to go by
        return set()


def foreign_file(folder: Path, kind: str | None) -> Path | None:
    """The first thing in `folder` that is not part of what we saved there."""
    own = own_files(folder, kind) if kind else set()
    folders = {parent for file in own for parent in file.parents}

    def search(inside: Path) -> Path | None:
        for path in sorted(inside.iterdir()):
            is_folder = path.is_dir() and not path.is_symlink()
            if path not in (folders if is_folder else own):
                if not path.match(SCRATCH_PATTERN):
                    return path
            elif is_folder and (found := search(path)):
                return found
        return None

    return search(folder)
