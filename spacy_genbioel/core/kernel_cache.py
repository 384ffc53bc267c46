"""Numba's cache of machine code, with two changes.

Numba would ignore a folder that it cannot write to, so a read-only container would compile at every start. And it
checks only a loop's own file, so after an upgrade it would keep running the old code of the loops that it calls.
"""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash
from numba.core import caching


@cache
def _sources_digest() -> str:
    sources = map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))
    return xxhash.xxh3_128_hexdigest(
        b"".join(source for source in sources if re.search(rb"\n@(compiled|inlined)", source))
    )


class _Locating:
    def get_source_stamp(self: Any) -> str:
        return _sources_digest()

    def ensure_cache_path(self: Any) -> None:
        if not any(Path(self.get_cache_path()).glob("*.nbi")):
            super().ensure_cache_path()  # type: ignore[misc]


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes: Any = [type(one.__name__, (_Locating, one), {}) for one in caching.CacheImpl._locator_classes]


class KernelCache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
