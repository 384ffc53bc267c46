"""Words that are near in meaning or spelling but tell concepts apart: left and right, hypo- and hyper-."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
FILE_NAME = "contrasts.json"
SHORTEST_TAIL = 5


@dataclass(frozen=True)
class Contrasts:
    words: dict[str, str] = field(default_factory=dict)  # for a stem, its rivals, with spaces between
    prefixes: dict[str, str] = field(default_factory=dict)  # the same, where "-" is no prefix

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        stored = read_versioned_json(model_folder / FILE_NAME, FORMAT_VERSION)
        if not all(isinstance(stored.get(part), dict) for part in ("words", "prefixes")):
            raise InputError('has no "words" and "prefixes" objects', model_folder / FILE_NAME)
        return cls(stored["words"], stored["prefixes"])

    def save(self, model_folder: Path) -> None:
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, **vars(self)})

    def rivals(self, stem: str) -> list[str]:
        """The words that a stem is set against, the clearest first."""
        return self.words.get(stem, "").split()

    def with_other_prefix(self, stem: str) -> list[str]:
        return [
            other.strip("-") + stem[cut:]
            for cut in range(min(7, len(stem) - SHORTEST_TAIL + 1))
            for other in self.prefixes.get(stem[:cut] or "-", "").split()
        ]
