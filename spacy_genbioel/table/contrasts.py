"""Words that are near in meaning or spelling but tell concepts apart: left and right, hypo- and hyper-."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
FILE_NAME = "contrasts.json"
SHORTEST_TAIL = 5


def differ_by_prefix(one: str, other: str) -> bool:
    """As "symmetry" and "asymmetry" do."""
    return one.endswith(other) or other.endswith(one)


@dataclass(frozen=True)
class Contrasts:
    words: dict[str, str] = field(default_factory=dict)  # for a stem, its rivals, with spaces between
    prefixes: dict[str, str] = field(default_factory=dict)  # the same, where "-" is no prefix
    # For a stem, three shares, with spaces between: of names without it, how many are the same concept's and how many
    # a broader one's; and 1 for a qualifier such as "mild". The stem "-" stands for all others.
    omissions: dict[str, str] = field(default_factory=dict)
    alike: dict[str, str] = field(default_factory=dict)  # as `words`, for those that mostly stand for a stem

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        stored = read_versioned_json(model_folder / FILE_NAME, FORMAT_VERSION)
        if not all(isinstance(stored.get(part), dict) for part in ("words", "prefixes")):
            raise InputError('has no "words" and "prefixes" objects', model_folder / FILE_NAME)
        contrasts = cls(stored["words"], stored["prefixes"], stored.get("omissions", {}), stored.get("alike", {}))
        try:
            contrasts.omission_table()
            contrasts.alike_pairs()
        except AttributeError, TypeError, ValueError:
            raise InputError('its "omissions" or "alike" are damaged', model_folder / FILE_NAME) from None
        return contrasts

    def save(self, model_folder: Path) -> None:
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, **vars(self)})

    def omission_table(self) -> tuple[list[str], np.ndarray]:
        """The stems, and a row of shares for each, with a last one for all others."""
        listed = {stem: shares for stem, shares in self.omissions.items() if stem != "-"}
        rows = " ".join([*listed.values(), self.omissions.get("-", "0 0 0")])
        return list(listed), np.array(rows.split(), np.float32).reshape(len(listed) + 1, 3)

    def alike_pairs(self) -> list[str]:
        """The two stems of one pair after another."""
        return [word for stem, others in self.alike.items() for other in others.split() for word in (stem, other)]

    def rivals(self, stem: str) -> list[str]:
        """The words that a stem is set against, the clearest first."""
        return self.words.get(stem, "").split()

    def with_other_prefix(self, stem: str) -> list[str]:
        return [
            other.strip("-") + stem[cut:]
            for cut in range(min(7, len(stem) - SHORTEST_TAIL + 1))
            for other in self.prefixes.get(stem[:cut] or "-", "").split()
        ]
