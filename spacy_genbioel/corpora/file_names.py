"""Naming the files of an output that has some for each document."""

import re
from collections import Counter

_MAX_NAME_BYTES = 200


class Names:
    """A file name for each document, which differs from the others even where case does not count."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        name = wanted
        while name.casefold() in self._taken:
            self._uses[wanted.casefold()] += 1
            name = f"{wanted}-{self._uses[wanted.casefold()] + 1}"
        self._taken.add(name.casefold())
        return name


def file_name(document_id: str) -> str:
    name = re.sub(r"[^\w.-]+", "_", document_id.removesuffix(".txt")).strip(".")
    return name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "document"
