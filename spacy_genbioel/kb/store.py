"""Folders of arrays that are memory-mapped."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Arrays
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json

FORMAT_VERSION = 2


def save_arrays(folder: Path, manifest: str, arrays: Arrays, facts: dict[str, Any]) -> None:
    for name, values in arrays.items():
        with (folder / f"{name}.npy").open("wb") as stream:  # np.save would not say that the disk is full
            values = np.ascontiguousarray(values)
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(values))
            stream.write(values.data)
    write_json(folder / manifest, {"format_version": FORMAT_VERSION, **facts, "arrays": sorted(arrays)})


def map_arrays(folder: Path, manifest: str) -> tuple[Arrays, dict[str, Any]]:
    facts = read_versioned_json(folder / manifest, FORMAT_VERSION)
    arrays = {}
    for name in facts.pop("arrays"):
        path = folder / f"{name}.npy"
        try:
            # A plain view indexes several times faster than np.memmap.
            arrays[name] = np.load(path, mmap_mode="r", allow_pickle=False).view(np.ndarray)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"is missing or truncated ({error}); build or copy it again", path) from None
    return arrays, facts
