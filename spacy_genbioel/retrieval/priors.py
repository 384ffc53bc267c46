"""The concepts that wordings had in a fine-tuned model's corpus. Only the wordings' hashes are stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..core.arrays import text_digest
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from ..kb import Vocabulary

FORMAT_VERSION = 1
FILE_NAME = "precedents.json"
_LEAST_AGREEMENT = 0.8
_USES_TO_OVERRULE = 2  # one annotation against an exact name may be a slip


@dataclass(frozen=True)
class Priors:
    uses: dict[str, dict[str, int]]  # for each wording, how often it stood for each concept reference

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        path = model_folder / FILE_NAME
        uses = read_versioned_json(path, FORMAT_VERSION).get("uses")
        if not isinstance(uses, dict) or not all(isinstance(own, dict) for own in uses.values()):
            raise InputError('has no "uses" object', path)
        return cls(uses)

    def save(self, model_folder: Path) -> None:
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, "uses": self.uses})

    def updated(self, annotations: Iterable[tuple[str, str, int]]) -> Self:
        """With (normalised text, reference, count) annotations, which replace what was known of their wordings."""
        newer: dict[str, dict[str, int]] = {}
        for name, reference, count in annotations:
            newer.setdefault(text_digest(name), {})[reference] = count
        return type(self)(self.uses | newer)

    def concept_of(self, name: str, kb: Vocabulary, is_name: bool) -> int | None:
        """The concept that a normalised text has stood for, if the annotations agree and the vocabulary has it."""
        if not self.uses or not (uses := self.uses.get(text_digest(name))):
            return None
        reference = max(uses, key=uses.__getitem__)
        enough = max(_LEAST_AGREEMENT * sum(uses.values()), _USES_TO_OVERRULE * is_name)
        return kb.referred_to(reference) if uses[reference] >= enough else None
