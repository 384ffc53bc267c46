"""Whether a cell denies a concept or gives it to a relative, unless the concept's own name does the same."""

import re
from collections.abc import Sequence

from ..corpora.page import DOUBTFUL_BELOW
from ..kb.normalize import loosen, normalize
from ..linking.link import Link, Match
from ..mentions.assertion import ABSENT, FAMILY, Asserter

_WORD = re.compile(r"[^\W_]+")
_LACK = re.compile(r"\b(?:absent|absence of|loss|lack|inability|unable|aplasia|agenesis)\b", re.IGNORECASE)


def is_name(text: str, link: Link) -> bool:
    """Whether the text is the linked concept's name, or its plural or reordering."""
    return len(link.ids) == 1 and loosen(normalize(text)) == loosen(normalize(link[0].matched_synonym))


class Denials:
    def __init__(self) -> None:
        self._asserter = Asserter()

    def of(self, text: str) -> set[str]:
        """`ABSENT` and `FAMILY`, where the text says so of any of its words."""
        return {ABSENT, FAMILY}.intersection(self._asserter(text, (word.span() for word in _WORD.finditer(text))))

    def fits(self, text: str, link: Link) -> bool:
        """ "No speech" is Absent speech, but "no cancer" is not Cancer."""
        if link.verdict or is_name(text, link) or not (denials := self.of(text)):
            return True
        name = link[0].matched_synonym
        return link[0].score >= DOUBTFUL_BELOW and denials <= self.of(name) | (
            {ABSENT} if _LACK.search(name) else set()
        )

    def _is_cue(self, text: str, match: Match) -> bool:
        """ "Mother" can be a concept too, and then the denial goes when it does."""
        return not self.of(f"{text[: match.start]}something{text[match.end :]}")

    def standing(self, text: str, matches: Sequence[Match]) -> list[Match]:
        """The matches that the text does not deny."""
        if not matches or not self.of(text):
            return list(matches)
        assertions = self._asserter(text, [(one.start, one.end) for one in matches])
        return [
            one
            for one, assertion in zip(matches, assertions, strict=True)
            if assertion not in (ABSENT, FAMILY)
            and self.fits(own := text[one.start : one.end], one.link)
            and (one.link.verdict or self.of(own) or not self._is_cue(text, one))
        ]
