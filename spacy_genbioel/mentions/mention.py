"""What goes into the linker."""

from typing import NamedTuple

MAX_MENTION_CHARS = 1000


class Mention(NamedTuple):
    """A span of text, with its entity label and the text on each side of it where they are known."""

    text: str
    label: str = ""
    left: str = ""
    right: str = ""
    short_form: str = ""  # the span as written, where `text` spells out an abbreviation
    likely_long_form: str = ""  # another mention that the short form seems to stand for
    document: str = ""  # the whole text
