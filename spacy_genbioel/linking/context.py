"""From spans of a text to mentions."""

from collections.abc import Iterable, Mapping

from .abbreviations import expand, find_abbreviations
from .mention import Mention


def mentions_in(
    text: str,
    spans: Iterable[tuple[int, int, str]],
    context_chars: int,
    long_forms: Mapping[str, str] | None = None,
) -> list[Mention]:
    """Mentions for (start, end, label) spans, with the text's abbreviations spelt out.

    `long_forms` win over the definitions that are found here.
    """
    long_forms = find_abbreviations(text) | dict(long_forms or {})
    mentions = []
    for start, end, label in spans:
        written = text[start:end]
        expanded = expand(written, long_forms)
        left, right = text[max(0, start - context_chars) : start], text[end : end + context_chars]
        mentions.append(Mention(expanded, label, left, right, written if expanded != written else ""))
    return mentions
