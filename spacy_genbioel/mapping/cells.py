"""From a cell's text to its concept."""

from collections import OrderedDict
from collections.abc import Iterable

from ..corpora.page import DOUBTFUL_BELOW
from ..linking.linker import Linker
from ..mentions.mention import MAX_MENTION_CHARS, Mention
from .results import Result, Status

CACHED_CELLS = 50_000


def tidy(cell: str) -> str:
    return " ".join(cell.split())


class CellMapper:
    """Links cells, and remembers the latest in memory."""

    def __init__(self, linker: Linker, label: str = "") -> None:
        self._label = label
        self.linker = linker
        self._cache: OrderedDict[str, Result] = OrderedDict()

    def __call__(self, cells: Iterable[str]) -> dict[str, Result]:
        results, new = {}, []
        for cell in dict.fromkeys(cells):
            if cell in self._cache:
                results[cell] = self._cache[cell]
                self._cache.move_to_end(cell)
            else:
                new.append(cell)
        for cell, result in zip(new, self._map(list(map(tidy, new))), strict=True):
            results[cell] = result
            if len(cell) <= MAX_MENTION_CHARS:
                self._cache[cell] = result
        while len(self._cache) > CACHED_CELLS:
            self._cache.popitem(last=False)
        return results

    def _map(self, texts: list[str]) -> list[Result]:
        results = []
        for text, link in zip(texts, self.linker.link(Mention(text, self._label) for text in texts), strict=True):
            status = (
                Status.NO_VALUE
                if not text
                else Status.UNLINKED
                if not link.ids
                else Status.DOUBTFUL
                if link[0].score < DOUBTFUL_BELOW
                else Status.LINKED
            )
            results.append(Result(status, text, link))
        return results
