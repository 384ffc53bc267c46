"""The user's cache: compiled vocabularies, their indexes, and stamps for the large files that have been checked."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import xxhash
from filelock import FileLock
from platformdirs import user_cache_path

from .errors import InputError
from .manifest import checksum
from .output import WriteError, scratch_folder, writing_file

_LAYOUT = 3  # raised whenever what is cached changes, so that no release reads another's entries
_SECOND = 10**9
_CLOCK_TICK = _SECOND // 50  # file times advance at least this often, where they are not whole seconds


class UnwritableCache(InputError):
    pass


def _root() -> Path:
    return Path(os.environ.get("GENBIOEL_CACHE") or user_cache_path("spacy-genbioel")).expanduser()


def _digest(key: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr((_LAYOUT, key)).encode())


def file_digest(path: Path) -> str:
    try:
        return f"{path.name} {checksum(path)}"
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def cached[Opened](
    kind: str, key: object, write: Callable[[Path], None], open_folder: Callable[[Path], Opened]
) -> Opened:
    """Open the cache's folder for `key`. `write` saves it the first time, and again if it turns out to be damaged."""
    root = _root()
    folder = root / f"{kind}-{_digest(key)}"
    with suppress(InputError):
        return open_folder(folder)
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            with suppress(InputError):  # another process may have written it meanwhile
                return open_folder(folder)
            if os.path.lexists(folder):
                with scratch_folder(root) as scratch:
                    folder.rename(scratch / "damaged")
            write(folder)
    except (OSError, WriteError) as error:
        why = error.cause if isinstance(error, WriteError) else error.strerror
        raise UnwritableCache(f"cannot write the cache ({why}); set GENBIOEL_CACHE to another folder", root) from None
    return open_folder(folder)


def _identities(files: list[Path]) -> list[tuple[int, ...]]:
    return [(one.st_dev, one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in map(os.stat, files)]


def _has_settled(changed: int) -> bool:
    """Whether any further write is sure to give a file a later time than `changed`, after a moment's wait at most."""
    wait = changed + (_CLOCK_TICK if changed % _SECOND else 2 * _SECOND) - time.time_ns()
    if wait > _CLOCK_TICK:
        return False
    time.sleep(max(wait, 0) / _SECOND)
    return True


def check_once(files: Iterable[Path], key: object, check: Callable[[], None]) -> None:
    """Run a `check` that raises on bad files, unless it passed before, for this `key` and these files as they are."""
    files = list(files)
    identities = _identities(files)
    stamp = _root() / "checked" / _digest((identities, key))
    if os.path.exists(stamp):  # noqa: PTH110 (`Path.exists` raises where the cache cannot be read)
        return
    has_settled = _has_settled(max(max(identity[-2:]) if os.name == "nt" else identity[-1] for identity in identities))
    check()
    with suppress(OSError, InputError):  # without a stamp, the check just runs again
        if has_settled and _identities(files) == identities:
            _root().mkdir(parents=True, exist_ok=True, mode=0o700)
            with writing_file(stamp):
                pass
