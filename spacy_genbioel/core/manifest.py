"""`manifest.json`: the files that we wrote into a folder, with their sizes and checksums."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import xxhash

from .errors import InputError
from .files import read_json, read_versioned_json, write_json

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
REMEDY = "copy or build the folder again"


class Entry(NamedTuple):
    size: int
    checksum: str


def checksum(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def read_record(path: Path, supported: int) -> tuple[int, dict[str, Any]]:
    """The format version and the other content of a JSON file that we wrote."""
    content, version = read_versioned_json(path, supported), read_json(path)["format_version"]
    if version < 1:
        raise InputError(f"is damaged: there is no format version {version}; {REMEDY}", path)
    return version, content


def _own_checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())


def _files(folder: Path) -> Iterator[Path]:
    """A folder inside that has its own manifest is represented by that."""
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            yield path
        elif (path / MANIFEST).exists():
            yield path / MANIFEST
        else:
            yield from _files(path)


@dataclass(frozen=True)
class Manifest:
    folder: Path
    kind: str
    files: dict[str, Entry]
    facts: dict[str, Any]

    @classmethod
    def write(cls, folder: Path, kind: str, facts: dict[str, Any]) -> None:
        files = {
            path.relative_to(folder).as_posix(): Entry(path.stat().st_size, checksum(path))._asdict()
            for path in _files(folder)
            if path != folder / MANIFEST
        }
        content = {"kind": kind, **facts, "files": files}
        write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, **content, "checksum": _own_checksum(content)})

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a folder that has no manifest, as those of version 0.1 and of other programs."""
        path = folder / MANIFEST
        if not os.path.lexists(path):
            return None
        _, content = read_record(path, FORMAT_VERSION)
        if content.pop("checksum", None) != _own_checksum(content):
            raise InputError(f"is damaged: it does not match its own checksum; {REMEDY}", path)
        files = {name: Entry(**entry) for name, entry in content.pop("files").items()}
        return cls(folder, content.pop("kind"), files, content)

    def check(self, name: str, whole: bool = True) -> None:
        """Raise unless a listed file is as we wrote it: in its size, and with `whole` in every byte."""
        path, entry = self.folder / name, self.files[name]
        try:
            size = path.stat().st_size
            if size != entry.size:
                cause = "is truncated" if size < entry.size else "was changed"
                raise InputError(f"{cause}: it has {size:,} bytes, not {entry.size:,}; {REMEDY}", path)
            if whole and checksum(path) != entry.checksum:
                raise InputError(f"is damaged or was changed: its checksum is not that in {MANIFEST}; {REMEDY}", path)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}; {REMEDY}", path) from None
