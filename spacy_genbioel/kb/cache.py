"""The user's cache of compiled vocabularies and tries."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import xxhash
from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import InputError
from ..files import replacing
from .arrays import FORMAT_VERSION


class UnwritableCache(InputError):
    pass


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128(path.name.encode())
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            digest.update(block)
    return digest.hexdigest()


def cached_folder(kind: str, key: object, write: Callable[[Path], None]) -> Path:
    """The cache's folder for `key`, which `write` fills the first time."""
    root = Path(os.environ.get("GENBIOEL_CACHE") or user_cache_path("spacy-genbioel")).expanduser()
    folder = root / f"{kind}-{xxhash.xxh3_128_hexdigest(repr((FORMAT_VERSION, key)).encode())}"
    if folder.is_dir():
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                for abandoned in root.glob(f".{folder.name}.*"):
                    shutil.rmtree(abandoned)
                with replacing(folder) as scratch:
                    write(scratch)
    except OSError as error:
        cause = f"cannot write the cache ({error.strerror}); set GENBIOEL_CACHE to a folder that you can write"
        raise UnwritableCache(cause, root) from None
    return folder
