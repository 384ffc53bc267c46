"""What a cell was linked to, and the columns that show it."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from ..corpora.document import one_line
from ..corpora.page.wordings import alternatives, answers
from ..linking.link import Candidate, Link

COLUMNS = ("mention", "kb_id", "kb_name", "score", "alternatives", "verdict")
MENTION, KB_ID, SCORE, VERDICT = map(COLUMNS.index, ("mention", "kb_id", "score", "verdict"))


class Status(Enum):
    """The values are the summary's words."""

    LINKED = "linked"
    DOUBTFUL = "linked but doubtful"
    UNLINKED = "not linked"
    ABSENT = "absent or a relative's"
    NO_VALUE = "with no value"
    REVIEWED = "already reviewed"


@dataclass(frozen=True)
class Result:
    status: Status
    mention: str = ""
    link: Link = Link()
    kept: tuple[str, ...] = ()  # a reviewed row's own cells

    @property
    def linked(self) -> list[Candidate]:
        return answers(self.link)

    @cached_property
    def cells(self) -> tuple[str, ...]:
        """One for each of `COLUMNS`. Several concepts have the score of the least certain."""
        if self.kept:
            return self.kept
        linked = self.linked
        cells = (
            self.mention,
            "|".join(one.id for one in linked),
            "|".join(one.canonical_name for one in linked),
            f"{min(one.score for one in linked):.2f}" if linked else "",
            " | ".join(f"{one.id} {one.canonical_name} ({one.score:.2f})" for one in alternatives(self.link)),
            "",
        )
        return tuple(map(one_line, cells))
