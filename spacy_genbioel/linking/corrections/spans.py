"""Reviews in JSON Lines: the spans that `link` wrote, or the terms that `lookup` did."""

from collections.abc import Callable, Iterator
from typing import Any

from ...core.errors import InputError
from ...core.files import Source, check_line, parse_json, unchecked_lines
from ...mentions.context import mentions_in
from ..link import ACCEPT, REJECT
from .review import Review, split_cell


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _candidates(span: dict[str, Any]) -> list[dict[str, Any]]:
    return [one for one in _listed(span.get("candidates")) if isinstance(one, dict)]


def lowered(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().casefold(): value for key, value in record.items()}


def chosen_ids(span: dict[str, Any]) -> Any:
    """A span's `kb_id` or its `kb_ids`. `link` writes both, so where they disagree, the one that was edited."""
    one, several = span.get("kb_id"), span.get("kb_ids")
    if not isinstance(several, list) or "kb_id" not in span:
        return several or one
    if list(map(str, _listed(one))) == list(map(str, several[:1])):
        return several
    if candidates := _candidates(span):
        was = None if span.get("kb_score", span.get("score", 1)) is None else candidates[0].get("id")
        return several if one == was else one
    return several if one is None or one in several else one


def _ids(value: Any) -> tuple[str, ...]:
    return tuple(part for one in _listed(value) for part in split_cell(str(one)))


def _verdict_and_ids(span: dict[str, Any]) -> tuple[str, tuple[str, ...]]:
    """Without a verdict, an id that differs from the linker's is accepted, and one that was cleared is rejected."""
    ids, candidates = _ids(chosen_ids(span)), _candidates(span)
    verdict = "" if span.get("verdict") is None else str(span["verdict"]).strip()
    if "candidates" not in span:
        return verdict, ids
    had_link = span.get("kb_score", span.get("score", span.get("kb_id") or span.get("kb_ids") or None)) is not None
    given = _ids([one.get("id") for one in candidates[: max(1, len(_listed(span.get("kb_ids")))) * had_link]])
    if not ids and given and verdict[:1].lower() in ("", "r"):
        return verdict or REJECT, given
    return verdict or (ACCEPT if ids != given else ""), ids


def _wordings(text: Any, spans: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each span's text, and its long form."""
    text, offsets, written = text if isinstance(text, str) else "", {}, []
    for place, span in enumerate(spans):
        own = next((span[key] for key in ("mention", "term", "text") if isinstance(span.get(key), str)), "")
        match span:
            case {"fragments": [_, _, *_] as pieces} if all(map(_is_piece, pieces)) and text:
                own = " ".join(text[start:end] for start, end in pieces)
            case {"start": int(start), "end": int(end)} if 0 <= start < end and own in ("", text[start:end]):
                own, offsets[place] = text[start:end], (start, end, str(span.get("label") or ""))
        written.append(own)
    mentions = dict(zip(offsets, mentions_in(text, offsets.values(), 0), strict=True))
    long_forms = {place: mention.text for place, mention in mentions.items() if mention.short_form}
    return [(own, long_forms.get(place, "")) for place, own in enumerate(written)]


def _is_piece(piece: Any) -> bool:
    return isinstance(piece, list) and list(map(type, piece)) == [int, int]


def _record_reviews(content: Any, source: Source, number: int) -> Iterator[Review]:
    record = lowered(content) if isinstance(content, dict) else {"spans": [content]}
    spans = _listed(record.get("spans", record))
    if not all(isinstance(span, dict) for span in spans):
        raise InputError('expected an object with a list of "spans"', source, number)
    spans = list(map(lowered, spans))
    verdicts = list(map(_verdict_and_ids, spans))
    wordings = _wordings(record.get("text"), spans) if any(verdict for verdict, _ in verdicts) else []
    for place, ((verdict, ids), (wording, long_form)) in enumerate(zip(verdicts, wordings, strict=False)):
        if verdict:
            review = Review(f"{source}, line {number}", wording, verdict, ids, long_form=long_form)
            if "spans" in record:
                review = review._replace(place=f"{review.place}, span {place + 1}", span=(number, place))
            yield review._replace(is_edit=not spans[place].get("verdict"))


def span_reviews(source: Source, on_bad_line: Callable[[InputError], None]) -> Iterator[Review]:
    for number, line in unchecked_lines(source):
        try:
            if not line.isspace():
                content = parse_json(check_line(line, source, number).rstrip("\r\n"), source, number)
                yield from _record_reviews(content, source, number)
        except InputError as error:
            on_bad_line(error)
