"""Finding a model by folder or by its name on the Hugging Face hub."""

import glob
import hashlib
import re
import sys
from collections.abc import Iterator
from functools import partial
from os import PathLike
from pathlib import Path

from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

from ..core.cache import check_once
from ..core.errors import InputError
from ..core.manifest import MANIFEST, Manifest

# The commits that our defaults were trained and measured with.
_REVISIONS = {
    "facebook/bart-base": "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
_LATEST = "main"
_ADAPTER = "adapter.safetensors"
_WEIGHTS = ("model.safetensors", _ADAPTER, "pytorch_model.bin")
_OTHER_FILES = ["*.json", "merges.txt", "word_vectors.safetensors", "classifier/*"]
_BLOB_NAME = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def is_hub_name(model: str | PathLike[str]) -> bool:
    return isinstance(model, str) and not Path(model).exists() and bool(_HUB_NAME.fullmatch(model))


def revision_of(model: str | PathLike[str]) -> str:
    """The `revision` to ask the hub for: a fixed commit where a default depends on the model, or else the latest."""
    return _REVISIONS.get(str(model), _LATEST)


def find_model(model: str | PathLike[str]) -> Path:
    """The model's folder. A model that is whole in the cache opens no connection."""
    if is_hub_name(model):
        _check_snapshot(folder := _from_hub(str(model)))
        return folder
    folder = Path(model).expanduser()
    if not folder.is_dir():
        raise InputError("no such model folder", model)
    return folder


def _listed_but_absent(folder: Path, prefix: str = "") -> Iterator[str]:
    manifest = Manifest.read(folder / prefix)
    for name in manifest.files if manifest else ():
        if not (folder / prefix / name).exists():
            yield prefix + name
        elif name.endswith(f"/{MANIFEST}") and ".." not in Path(name).parts:
            yield from _listed_but_absent(folder, prefix + name.removesuffix(MANIFEST))


def _lacking(folder: Path) -> list[str]:
    """What a model still needs: the files that its manifest lists or, without one, those that every model has."""
    if (folder / MANIFEST).exists():
        return list(_listed_but_absent(folder))
    present = {path.name for path in folder.glob("*") if path.exists()}  # a snapshot's files are links
    if _ADAPTER in present:
        return sorted({"generator.json"} - present)
    needs = {
        "config.json": "config.json" in present,
        "a tokenizer": "tokenizer.json" in present or {"vocab.json", "merges.txt"} <= present,
        "PyTorch weights": not present.isdisjoint(_WEIGHTS),
    }
    return [need for need, is_met in needs.items() if not is_met]


def _cached(name: str, revision: str) -> Path | None:
    for weights in _WEIGHTS:
        if isinstance(path := try_to_load_from_cache(name, weights, revision=revision), str):
            return None if _lacking(Path(path).parent) else Path(path).parent
    return None


def _download(name: str, revision: str) -> Path:
    """Fetch what the cache lacks, all from one commit."""
    folder = Path(snapshot_download(name, revision=revision, allow_patterns=_OTHER_FILES))
    commit = folder.name
    if (folder / MANIFEST).exists():
        if absent := _lacking(folder):
            snapshot_download(name, revision=commit, allow_patterns=list(map(glob.escape, absent)))
        return folder
    # The weights come last, so that their presence means that the optional files are there too.
    for weights in _WEIGHTS:
        if not any((folder / other).exists() for other in _WEIGHTS):
            snapshot_download(name, revision=commit, allow_patterns=[weights])
    return folder


def _from_hub(name: str) -> Path:
    revision = revision_of(name)
    if folder := _cached(name, revision):
        return folder
    print(f"Downloading {name} from the Hugging Face hub (once)", file=sys.stderr)
    try:
        folder = _download(name, revision)
    except InputError:
        raise
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        cause = type(error).__name__
    else:
        if not (lacking := _lacking(folder)):
            return folder
        cause = f"it lacks {lacking[0]}"
    if folder := _cached(name, _LATEST):  # as version 0.1 fetched it
        print(f"That failed ({cause}); using the cached revision {folder.name}, not {revision}", file=sys.stderr)
        return folder
    cache_folder = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    raise InputError(
        f"{name} is not a folder or a whole cached model, and could not be downloaded ({cause}). On a machine with "
        f"a network, run `hf download {name} --revision {revision}`, and copy the {cache_folder.name} folder from "
        f"its cache to {cache_folder}"
    )


def _check_blob(path: Path) -> None:
    name = path.resolve().name
    digest = hashlib.sha256() if len(name) == 64 else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as stream:
        if hashlib.file_digest(stream, lambda: digest).hexdigest() != name:
            raise InputError(f"is damaged; delete {path.resolve()}, and it is downloaded again", path)


def _check_snapshot(folder: Path) -> None:
    """The hub's cache names each file's content by its hash: SHA-256 for a large one, and git's for the rest."""
    for path in folder.rglob("*"):
        if path.is_file() and _BLOB_NAME.fullmatch(path.resolve().name):
            check_once([path], path.resolve().name, partial(_check_blob, path))
