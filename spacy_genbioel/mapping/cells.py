"""From cells' texts to their concepts: each is linked whole and, unless that settles it, searched for mentions."""

from collections import OrderedDict
from collections.abc import Iterable

from ..linking.link import Link
from ..linking.linker import Linker
from ..mentions.mention import MAX_MENTION_CHARS, Mention
from .choosing import Chooser, linked
from .denial import is_name
from .phrases import Phrases, phrases_of
from .placeholders import is_missing, says_nothing
from .results import Result, Status

CACHED_CELLS = 50_000


def tidy(cell: str) -> str:
    return " ".join(cell.split())


def _settled(text: str, link: Link) -> Result | None:
    if link.verdict:
        return linked(text, link) if link.ids else Result(Status.NO_VALUE, text, link)
    if is_missing(text) or says_nothing(text, link):
        return Result(Status.NO_VALUE, text)
    if len(text) > MAX_MENTION_CHARS:
        return Result(Status.UNLINKED, text)
    return linked(text, link) if is_name(text, link) else None


class CellMapper:
    """Links cells, and remembers the latest in memory."""

    def __init__(self, linker: Linker, label: str = "") -> None:
        self._label = label
        self.linker = linker
        self._choose = Chooser(linker, label)
        self._phrases = Phrases(linker.kb)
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

    def _link(self, texts: Iterable[str]) -> dict[str, Link]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self.linker.link(Mention(text, self._label) for text in distinct), strict=True))

    def _map(self, texts: list[str]) -> list[Result]:
        wholes = self._link(texts)
        results = {text: result for text, link in wholes.items() if (result := _settled(text, link))}
        if waiting := [text for text in wholes if text not in results]:
            links = self._link(text[start:end] for text in waiting for start, end in phrases_of(text))
            for text, matches in zip(waiting, self.linker.find(waiting), strict=True):
                results[text] = self._choose(text, wholes[text], self._phrases.added(text, matches, links))
        return [results[text] for text in texts]
