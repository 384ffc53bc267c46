"""Finding the files of a release that has several."""

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError


def files_in(folder: Path, depth: int = 0) -> Iterator[Path]:
    """A folder's files and, to this depth, those of the folders in it. Hidden ones are left out."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", folder) from None
    yield from (entry for entry in entries if entry.is_file())
    for entry in entries:
        if depth and entry.is_dir():
            yield from files_in(entry, depth - 1)
