"""The corrections that a linker follows, and their saved form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ValidationError

from ...core.errors import InputError
from ...core.files import read_versioned_json, write_json
from ...kb import Vocabulary
from ...kb.normalize import normalize
from ...mentions.mention import Mention
from ..link import ACCEPT, NO_MENTION, REJECT
from .review import Review
from .wording import wording_key

FORMAT_VERSION = 1
FILE_NAME = "corrections.json"


class Correction(NamedTuple):
    wording: str  # as the reviewed file has it
    accepted: tuple[str, ...] = ()  # several for a composite mention
    rejected: frozenset[str] = frozenset()
    is_no_mention: bool = False  # or none of a concept that `types` and `under` allow

    @property
    def verdict(self) -> str:
        """What settles the wording. Rejections alone leave it to the model."""
        return ACCEPT if self.accepted else NO_MENTION if self.is_no_mention else ""


def combined(corrections: Sequence[Correction | None]) -> Correction | None:
    """The first one that settles a mention, unless one before it has rejected that answer."""
    found = [one for one in corrections if one]
    rejected: frozenset[str] = frozenset()
    for one in found:
        if one.verdict and rejected.isdisjoint(one.accepted):
            return one
        rejected |= one.rejected
    return Correction(found[0].wording, rejected=rejected) if found else None


@dataclass(frozen=True)
class Corrections:
    """Iterates over each wording's `Correction`. Every id is the main id of a concept of the linker's vocabulary."""

    by_key: dict[str, Correction] = field(default_factory=dict, repr=False)  # by `wording_key`
    sources: tuple[str, ...] = ()  # the files that they came from, as the setting named them

    def __len__(self) -> int:
        return len(self.by_key)

    def __iter__(self) -> Iterator[Correction]:
        return iter(self.by_key.values())

    def of(self, text: str) -> Correction | None:
        return self.by_key.get(wording_key(text)) if self.by_key else None

    def of_mention(self, mention: Mention, kb: Vocabulary) -> Correction | None:
        """A short form that its document spells out as a concept's name means that, whatever it means elsewhere."""
        own, short = self.of(mention.text), self.of(mention.short_form) if mention.short_form else None
        if short is None or len(kb.loose_names([normalize(mention.text)], 1)[0]):
            return own
        return combined([own, short])

    def within(self, kb: Vocabulary) -> Self:
        """For a part of the vocabulary. A wording that means something outside it gets no link."""

        def cut(one: Correction) -> Correction:
            accepted = tuple(filter(is_there, one.accepted))
            is_no_mention = bool(one.verdict) and not accepted
            return Correction(one.wording, accepted, frozenset(filter(is_there, one.rejected)), is_no_mention)

        def is_there(concept_id: str) -> bool:
            return (row := kb.row_of(concept_id)) is not None and kb.ids[row] == concept_id

        return type(self)({key: cut(one) for key, one in self.by_key.items()}, self.sources)

    def save(self, folder: Path) -> None:
        entries = [one._asdict() | {"rejected": sorted(one.rejected)} for one in self]
        write_json(folder / FILE_NAME, {"format_version": FORMAT_VERSION, "sources": self.sources, "wordings": entries})


class _Saved(BaseModel):
    sources: tuple[str, ...]
    wordings: list[Correction]

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            return cls(**read_versioned_json(path, FORMAT_VERSION))
        except ValidationError:  # its message would quote the wordings
            raise InputError("is damaged: it does not hold a list of wordings with their ids", path) from None


def saved_sources(path: Path) -> tuple[str, ...]:
    return _Saved.open(path).sources


def saved_reviews(path: Path) -> Iterator[Review]:
    for number, one in enumerate(_Saved.open(path).wordings, 1):
        review = Review(f"{path}, wording {number}", one.wording, one.verdict, one.accepted)
        yield review
        yield review._replace(verdict=REJECT, ids=tuple(one.rejected))
