"""One module for each source of candidates. A function marked `@source(name)` in any of them can be asked for."""

from typing import Protocol

from ..core.registry import Registry
from ..table import Candidates, Queries


class Source(Protocol):
    def __call__(self, queries: Queries, depth: int) -> Candidates:
        """`depth` is how many concepts are wanted for each query."""


source = Registry[Source](__name__)
