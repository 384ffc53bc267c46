"""The one way to write. Output appears whole or not at all, and replaces only what it may."""

import io
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Any, TextIO

from filelock import FileLock

from .errors import InputError
from .manifest import Manifest
from .ownership import SCRATCH_PATTERN, foreign_file

Reads = Iterable[str | os.PathLike[str] | None]  # a command's inputs; names that are not paths are passed over

_DESCRIPTOR = re.compile(r"/(?:dev|proc/\w+)/fd/\d+")
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class WriteError(InputError):
    """The system refused a write, as on a full disk."""

    def __init__(self, cause: str, path: str | os.PathLike[str] | None = None) -> None:
        super().__init__(f"cannot be written: {cause}", path)
        self.cause = cause


@contextmanager
def _naming(target: Path) -> Iterator[None]:
    try:
        yield
    except WriteError as error:  # from a part of it, under its scratch name
        raise WriteError(error.cause, target) from None
    except BrokenPipeError:  # the reader has what it wanted
        raise
    except OSError as error:
        raise WriteError(error.strerror or str(error), target) from None


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Let a signal that would end the process unwind it first. A program's own handlers stay."""
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [number for number in _ENDINGS if is_main and signal.getsignal(number) is signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(SCRATCH_PATTERN):
        with suppress(OSError):  # a run that is alive holds the lock, and another user's folder is closed to us
            if not folder.is_symlink() and (folder / "work").is_dir():
                with FileLock(folder / "lock", timeout=0):
                    shutil.rmtree(folder / "work")
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder that only its owner can read. It goes afterwards or, after a kill, at the next run."""
    parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(parent)
    prefix, suffix = SCRATCH_PATTERN.split("*")
    with _exiting_on_signals():
        folder = Path(mkdtemp(suffix, prefix, parent))
        try:
            with FileLock(folder / "lock"):
                (folder / "work").mkdir()
                yield folder / "work"
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _standard_descriptor(target: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(target: Path) -> bool:
    """Whether `target` is a pipe, a device or an open descriptor, which is written to and never replaced."""
    if not target.exists() or target.is_dir():
        return False
    is_descriptor = _DESCRIPTOR.fullmatch(target.absolute().as_posix()) or _standard_descriptor(target)
    return bool(is_descriptor) or not target.is_file()


def _check_unread(target: Path, reads: Reads) -> None:
    if not (target.is_file() or target.is_dir()):
        return
    resolved, identity = target.resolve(), target.stat()
    for source in (Path(source).expanduser() for source in reads if source):
        with suppress(OSError):
            if os.path.samestat(source.stat(), identity):
                raise InputError("is among the inputs; write the output somewhere else", target)
            if target.is_dir() and resolved in source.resolve().parents:
                raise InputError(f"holds the input {source}; write the output somewhere else", target)
            if source.is_dir() and source.resolve() in resolved.parents and (target.is_file() or any(target.iterdir())):
                raise InputError(f"is among the inputs, in {source}; write the output somewhere else", target)


def _check_writable(target: Path) -> None:
    """Refuse now what would fail after the work."""
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise WriteError(f"{folder} is not a folder", target)
    if target.exists() and not os.access(target, os.W_OK):
        raise WriteError("it is read-only", target)
    if not (os.access(folder, os.W_OK | os.X_OK) or _stays_in_place(target)):
        raise WriteError(f"{folder} is read-only", target)


def check_file(target: Path, reads: Reads = ()) -> None:
    """Raise unless `writing_file` may write there. Call it before any slow work."""
    with _naming(target):
        if target.is_dir():
            raise InputError("is a folder; the output needs a file name", target)
        _check_unread(target, reads)
        if not is_stream(target):
            _check_writable(target)


def check_folder(target: Path, kind: str | None, reads: Reads = ()) -> None:
    """Raise unless `target` is new, empty, or holds only a `kind` that we saved and the command does not read."""
    with _naming(target):
        _check_unread(target, reads)
        if target.exists() and not target.is_dir():
            raise InputError("exists and is not a folder; choose a new or empty folder", target)
        if target.exists() and (foreign := foreign_file(target, kind)):
            cause = f"exists and holds something else ({foreign.relative_to(target)}); choose a new or empty folder"
            raise InputError(cause, target)
        _check_writable(target)


@contextmanager
def writing_file(target: Path, reads: Reads = ()) -> Iterator[IO[bytes]]:
    """A stream whose bytes become `target` if the block succeeds, or go straight to a pipe or a device."""
    check_file(target, reads)
    with _naming(target):
        if is_stream(target):
            descriptor = _standard_descriptor(target)
            with os.fdopen(os.dup(descriptor), "wb") if descriptor else target.open("ab") as stream:
                yield stream
            return
        resolved = target.resolve()
        with scratch_folder(resolved.parent) as scratch:
            with (scratch / "new").open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if resolved.exists():
                shutil.copymode(resolved, scratch / "new")
            (scratch / "new").replace(resolved)


@contextmanager
def writing_text(target: Path, reads: Reads = ()) -> Iterator[TextIO]:
    """`writing_file`, for UTF-8 text with its line ends as they are given."""
    with writing_file(target, reads) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="", write_through=True)
        try:
            yield text
        finally:
            text.detach()


def _stays_in_place(folder: Path) -> bool:
    """A mount point cannot be renamed, and a shell whose folder was would be left in a deleted one."""
    return folder.is_dir() and (os.path.ismount(folder.resolve()) or folder.samefile("."))


def _swap(target: Path, scratch: Path) -> None:
    new, old = scratch / "new", scratch / "old"
    if _stays_in_place(target):
        old.mkdir()
        moves = [(path, old / path.name) for path in target.iterdir() if not path.match(SCRATCH_PATTERN)]
        moves += [(path, target / path.name) for path in new.iterdir()]
    elif target.exists():
        shutil.copymode(target, new)
        moves = [(target, old), (new, target)]
    else:
        moves = [(new, target)]
    done = []
    try:
        for source, destination in moves:
            source.rename(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.rename(source)
        raise


@contextmanager
def writing_folder(
    target: Path, kind: str | None, reads: Reads = (), facts: dict[str, Any] | None = None
) -> Iterator[Path]:
    """An empty folder that becomes `target` if the block succeeds.

    With a `kind` it gets a manifest, which also holds `facts`. Without one it is the user's to edit, and is never
    replaced.
    """
    check_folder(target, kind, reads)
    resolved = target.resolve()
    with _naming(target), scratch_folder(resolved if _stays_in_place(resolved) else resolved.parent) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new"
        if kind:
            Manifest.write(scratch / "new", kind, facts or {})
        check_folder(target, kind)  # the user may have added a file meanwhile
        _swap(resolved, scratch)
