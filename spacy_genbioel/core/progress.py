"""Progress bars on standard error, for work that turns out to be slow."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, task: str, unit: str, total: int | None = None) -> tqdm:
    return tqdm(items, desc=task, unit=f" {unit}", total=total, delay=1, mininterval=1, leave=False)
