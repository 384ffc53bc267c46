"""Reading text, XML and JSON files."""

import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from weakref import WeakKeyDictionary
from xml.etree import ElementTree

from .errors import InputError

STANDARD_INPUT = Path("-")
MAX_LINE_CHARS = 200_000_000
_REPLAYED_BYTES = 1 << 20
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


class _Replay(io.RawIOBase):
    """A pipe from its start again, so that its format can be told first without a copy on disk."""

    _starts: WeakKeyDictionary[IO[bytes], bytes] = WeakKeyDictionary()

    def __init__(self, pipe: IO[bytes]) -> None:
        if pipe not in self._starts:
            self._starts[pipe] = pipe.read(_REPLAYED_BYTES)
        self._pipe, self._start = pipe, io.BytesIO(self._starts[pipe])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._pipe.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def plain_name(path: Path) -> Path:
    """The lower-cased file name without its compression suffix."""
    name = Path(path.name.lower())
    return name.with_suffix("") if name.suffix in _OPENERS else name


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file for reading."""
    try:
        if path == STANDARD_INPUT:
            yield io.BufferedReader(_Replay(sys.stdin.buffer))
        else:
            with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
                yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", path) from None


def raw_lines(path: Path, encoding: str = "utf-8-sig") -> Iterator[str]:
    """A file's lines with their own line ends."""
    # Bad bytes become surrogates, so that the error can name their line.
    with opened(path) as data, io.TextIOWrapper(data, encoding, "surrogateescape", newline="") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARS), ""), 1):
            if len(line) == MAX_LINE_CHARS:
                raise InputError(f"the line reaches the limit of {MAX_LINE_CHARS:,} characters", path, number)
            if "\0" in line and _is_unicode(line):
                raise InputError(
                    "holds a NUL character, so it is binary or UTF-16; save it as UTF-8 text", path, number
                )
            if not (line.isascii() or _is_unicode(line)):
                raise InputError("this is not UTF-8 text; save the file as UTF-8", path, number)
            yield line


def _is_unicode(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True


def numbered_lines(path: Path, encoding: str = "utf-8-sig") -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers and without their ends."""
    for number, line in enumerate(raw_lines(path, encoding), 1):
        if not line.isspace():
            yield number, line.rstrip("\r\n")


def first_lines(path: Path, count: int) -> list[str]:
    """The first lines that are not blank, as far as the file's start holds them, to tell its format by."""
    with opened(path) as stream:
        start = stream.read(_REPLAYED_BYTES // 4).decode("utf-8-sig", "replace")
    return list(islice(filter(str.strip, re.split(r"[\r\n]+", start, maxsplit=50)), count))


def xml_elements(path: Path, tags: set[str]) -> Iterator[ElementTree.Element]:
    """The elements with these tags, each discarded once the next is asked for."""
    with opened(path) as stream:
        try:
            for _, element in ElementTree.iterparse(stream):
                if element.tag in tags:
                    yield element
                    element.clear()
        except ElementTree.ParseError as error:
            raise InputError(f"invalid XML: {str(error).partition(': line')[0]}", path, error.position[0]) from None


def read_text(path: Path, most_chars: int = sys.maxsize) -> str:
    """A file's text with its line ends untouched, so that offsets index the original."""
    text = io.StringIO(newline="")
    for number, line in enumerate(raw_lines(path), 1):
        text.write(line)
        if text.tell() > most_chars:
            raise InputError(f"the text is over the limit of {most_chars:,} characters; split it", path, number)
    return text.getvalue()


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"invalid JSON: {error.msg}", path, first_line + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, first_line) from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_versioned_json(path: Path, supported: int) -> dict[str, Any]:
    """Read a JSON object and check, then drop, its `format_version`."""
    content = read_json(path)
    version = content.pop("format_version", None) if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError("has no format_version, so spacy-genbioel did not write it", path)
    if version > supported:
        raise InputError(
            f"format version {version} is newer than this release reads ({supported}); upgrade spacy-genbioel",
            path,
        )
    return content
