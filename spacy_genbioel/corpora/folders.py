"""The files that a command's arguments stand for."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.files import STANDARD_INPUT, is_unicode
from .brat import SETTINGS_FILES, pair_of

_CLUTTER = {*SETTINGS_FILES, "thumbs.db", "desktop.ini", "__macosx"}


class InputFile(NamedTuple):
    path: Path
    name: str  # its path from the folder that all inputs share, so that no other has it
    fault: InputError | None = None  # where listing it already shows that it cannot be read


def _walk(root: Path, visited: set[str]) -> Iterator[tuple[Path, str]]:
    """Each file with the cause why it cannot be read, if any. No folder is entered twice, whatever links to it."""
    folders, links = deque([root]), deque[Path]()
    while folders or links:  # links come last, so that a folder is met under its real name if it has one here
        folder = (folders or links).popleft()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            entries = []
            yield folder, f"cannot be listed: {error.strerror}"
        for path in entries:
            if path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER:
                continue
            try:
                if path.is_dir():
                    (links if path.is_symlink() else folders).append(path)
                elif path.is_file():
                    yield path, ""
                else:
                    yield path, "is a pipe or a device; name it to read it" if path.exists() else "is a broken link"
            except OSError as error:
                yield path, f"cannot be read: {error.strerror}"


def _is_folder(path: Path) -> bool:
    return path != STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112, since Path.is_dir can raise


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100, since a link keeps its own name


def input_files(paths: Iterable[Path]) -> list[InputFile]:
    """The files, and the folders' files at any depth, less hidden ones, repeats, and those that belong to another."""
    found: dict[Path, tuple[Path, str]] = {}
    roots, visited = [], set[str]()
    for path in paths:
        if not _is_folder(path):
            found.setdefault(_absolute(path), (path, ""))
            roots += [_absolute(path).parent] * os.path.isfile(path)  # noqa: PTH113
        elif os.path.realpath(path) not in visited:
            for file, cause in sorted(_walk(path, visited)) or [(path, "the folder has no files")]:
                found.setdefault(_absolute(file), (file, cause))
            roots.append(_absolute(path))
    companions = {pair_of(file)[0] for file in found if file.suffix.lower() in (".ann", ".concept")}
    root, files = Path(os.path.commonpath(roots)) if roots else None, []
    for absolute, (path, cause) in found.items():
        if absolute not in companions:
            name = absolute.relative_to(root).as_posix() if root and root in absolute.parents else path.name
            cause = cause or "its name is not UTF-8; rename it" * (not is_unicode(name))
            files.append(InputFile(path, name, InputError(cause, path) if cause else None))
    return files


def files_read(paths: Iterable[Path]) -> list[Path]:
    """Every file that reading `paths` opens: brat's come in pairs, and standard input can be a file."""
    files = [Path("/dev/stdin") if file.path == STANDARD_INPUT else file.path for file in input_files(paths)]
    pairs = (one for file in files if file.suffix.lower() in (".ann", ".txt") for one in pair_of(file))
    return [*files, *pairs]
