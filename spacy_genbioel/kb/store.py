"""Folders of arrays that are memory-mapped, and checked before any loop that trusts its indices reads them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..core.arrays import Arrays
from ..core.cache import check_once
from ..core.errors import InputError
from ..core.files import write_json
from ..core.manifest import MANIFEST, REMEDY, Manifest, read_record
from ..core.output import writing_folder
from .consistency import Checker

FORMAT_VERSION = 2
ALWAYS_CHECKED_BYTES = 32 << 20  # of one folder: a few milliseconds of hashing


class Index(Protocol):
    """Arrays that are built over one vocabulary, and mean nothing for another."""

    def save(self, folder: Path, fingerprint: str) -> None: ...


def save_arrays(folder: Path, record: str, arrays: Arrays, facts: dict[str, Any]) -> None:
    for name, values in arrays.items():
        with (folder / f"{name}.npy").open("wb") as stream:  # np.save would not say that the disk is full
            values = np.ascontiguousarray(values)
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(values))
            stream.write(values.data)
    write_json(folder / record, {"format_version": FORMAT_VERSION, **facts, "arrays": sorted(arrays)})


def _map(path: Path) -> np.ndarray:
    try:
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
        is_whole = mapped.offset + mapped.nbytes == path.stat().st_size and mapped.flags.c_contiguous
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}; {REMEDY}", path) from None
    except Exception:  # a header is a Python literal, and its parser raises errors of many kinds
        is_whole = False
    if not is_whole:
        raise InputError(f"is truncated or damaged; {REMEDY}", path)
    return mapped.view(np.ndarray)  # a plain view indexes several times faster than np.memmap


def _check_listed(manifest: Manifest, names: list[str]) -> None:
    """Every size, and the checksums of the smallest files; those of the others unless they have passed before."""
    if not manifest.files.keys() >= set(names):
        raise InputError(f"belongs to another folder; {REMEDY}", manifest.folder / MANIFEST)
    budget, large = ALWAYS_CHECKED_BYTES, {}
    for name in sorted(names, key=lambda name: manifest.files[name].size):
        budget -= manifest.files[name].size
        manifest.check(name, whole=budget >= 0)
        if budget < 0:
            large[name] = manifest.files[name]

    def check_large() -> None:
        for name in large:
            manifest.check(name)

    if large:
        check_once(map(manifest.folder.joinpath, large), large, check_large)


def open_arrays(
    folder: Path, record: str, check: Callable[[Checker], None], context: object = None
) -> tuple[Arrays, dict[str, Any]]:
    """A folder's arrays and facts. Format 1 has no checksums, and gets `check`, which may depend on `context`."""
    version, facts = read_record(folder / record, FORMAT_VERSION)
    manifest = Manifest.read(folder)
    if manifest:
        _check_listed(manifest, [record])
    elif version > 1:
        raise InputError(f"is missing, and {record} is of a format that has one; {REMEDY}", folder / MANIFEST)
    names = facts.pop("arrays", None)
    if not (isinstance(names, list) and all(isinstance(name, str) and name.isidentifier() for name in names)):
        raise InputError(f"is damaged: it does not list its arrays; {REMEDY}", folder / record)
    files = {name: f"{name}.npy" for name in names}
    if manifest:
        _check_listed(manifest, list(files.values()))
    elif missing := [file for file in files.values() if not (folder / file).exists()]:
        raise InputError(f"is missing, though {record} lists it; {REMEDY}", folder / missing[0])
    arrays = {name: _map(folder / file) for name, file in files.items()}
    if not manifest:
        checker = Checker(folder / record, arrays, facts)
        if sum(values.nbytes for values in arrays.values()) <= ALWAYS_CHECKED_BYTES:
            check(checker)
        else:
            check_once(map(folder.joinpath, files.values()), (facts, context), lambda: check(checker))
    return arrays, facts


def save_index(folder: Path, record: str, arrays: Arrays, fingerprint: str) -> None:
    with writing_folder(folder, "index") as scratch:
        save_arrays(scratch, record, arrays, {"vocabulary": fingerprint})


def open_index(
    folder: Path, record: str, fingerprint: str, check: Callable[[Checker], None], context: object = None
) -> Arrays:
    arrays, facts = open_arrays(folder, record, check, (fingerprint, context))
    if facts.get("vocabulary", fingerprint) != fingerprint:
        raise InputError("was built for another vocabulary; delete it, and it is built again", folder)
    return arrays
