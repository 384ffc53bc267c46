"""What is around a page's content: its policy, style, script and review panel."""

import json
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import TextIO

from ..document import printable
from .wordings import Wordings


def _part(suffix: str) -> str:
    return Path(__file__).with_name(f"page.{suffix}").read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def write_page(content: Iterable[str], wordings: Wordings, stream: TextIO, title: str, unit: str) -> None:
    """`wordings` is read once `content` is spent, so that documents can stream. `unit` is what their counts count."""
    style, script = _part("css"), _part("js")
    before, after = map(Template, _part("html").split("$content"))
    own = {"style": style, "style_hash": _hash(style), "script": script, "script_hash": _hash(script)}
    stream.write(before.substitute(own, title=escape(printable(title)), unit=unit))
    for part in content:
        stream.write(printable(part))
    records = json.dumps([group.record() for group in wordings.in_order()], separators=(",", ":"))
    stream.write(after.substitute(wordings=escape(records, quote=False)))
