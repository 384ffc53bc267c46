"""The user's cache of compiled vocabularies and tries."""

import os
from collections.abc import Callable
from pathlib import Path

import xxhash
from filelock import FileLock
from platformdirs import user_cache_path

from .errors import InputError
from .output import WriteError

_LAYOUT = 3  # raised whenever what is cached changes, so that no release reads another's entries


class UnwritableCache(InputError):
    pass


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128(path.name.encode())
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            digest.update(block)
    return digest.hexdigest()


def cached_folder(kind: str, key: object, write: Callable[[Path], None]) -> Path:
    """The cache's folder for `key`, which `write` saves the first time."""
    root = Path(os.environ.get("GENBIOEL_CACHE") or user_cache_path("spacy-genbioel")).expanduser()
    folder = root / f"{kind}-{xxhash.xxh3_128_hexdigest(repr((_LAYOUT, key)).encode())}"
    if folder.is_dir():
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                write(folder)
    except (OSError, WriteError) as error:
        why = error.cause if isinstance(error, WriteError) else error.strerror
        raise UnwritableCache(f"cannot write the cache ({why}); set GENBIOEL_CACHE to another folder", root) from None
    return folder
