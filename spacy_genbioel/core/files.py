"""The one way to read text, XML and JSON. A pipe is opened once, and damage of any kind is an `InputError`."""

import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from html.entities import entitydefs
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, XMLParser, iterparse
from xml.parsers.expat import ErrorString

from .errors import InputError

STANDARD_INPUT = Path("-")
MAX_LINE_CHARS = 200_000_000
MAX_XML_RECORD_BYTES = 200_000_000
MAX_XML_DEPTH = 200
_START_BYTES = 1 << 18
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_DESCRIPTOR = re.compile(r"/dev/(stdin|fd/\d+)")


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that it is read in."""


class _Resumed(io.RawIOBase):
    """The bytes that were taken from a pipe, then the rest of it."""

    def __init__(self, start: bytes, pipe: IO[bytes]) -> None:
        self._start, self._pipe = io.BytesIO(start), pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._pipe.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Source:
    """A plain or compressed input whose start can be looked at, to tell its format, before it is read through.

    Every function here takes a path too. Whoever both looks and reads makes one `Source` and passes that on,
    because a pipe cannot be opened again. It can stand for its path in an `InputError`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._start: bytes | None = None
        self._pipe: IO[bytes] | None = None
        self._closing = ExitStack()
        self._kept: bytes | None = None

    @classmethod
    def of(cls, source: Path | Source) -> Source:
        return source if isinstance(source, Source) else cls(source)

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read through only once."""
        if self._kept is not None:
            return False
        if self.path == STANDARD_INPUT or _DESCRIPTOR.fullmatch(self.path.as_posix()):
            return True
        return self.path.is_fifo() or self.path.is_char_device()

    def start(self) -> bytes:
        """The first 256 KiB, after decompression."""
        if self._start is None:
            with self._naming(), ExitStack() as closing:
                stream = self._open(closing)
                self._start = stream.read(_START_BYTES)
                if self.is_pipe:
                    self._pipe, self._closing = stream, closing.pop_all()
        return self._start

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """All of its bytes, whether or not the start was looked at."""
        with self._naming(), ExitStack() as closing:
            if not self.is_pipe:
                yield self._open(closing)
                return
            start = self.start()
            pipe, self._pipe = self._pipe, None
            if pipe is None:
                raise InputError("is a pipe, but this format is read twice; save it as a file", self)
            with self._closing:
                yield io.BufferedReader(_Resumed(start, pipe))

    def keep(self) -> None:
        """Hold a pipe's bytes in memory, so that it can be read again."""
        if self.is_pipe:
            with self.opened() as stream:
                self._kept = stream.read()

    def _open(self, closing: ExitStack) -> IO[bytes]:
        if self._kept is not None:
            return io.BytesIO(self._kept)
        if self.path == STANDARD_INPUT:
            return sys.stdin.buffer
        stream: IO[bytes] = closing.enter_context(_OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb"))
        return stream

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except gzip.BadGzipFile, EOFError, lzma.LZMAError, zlib.error:  # their messages can quote the file
            cause = f"cannot be read: it is cut short, damaged, or not compressed as {self.path.suffix}"
            raise InputError(cause, self) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}", self) from None


Input = Path | Source


def plain_name(source: Input) -> Path:
    """The lower-cased file name without its compression suffix."""
    name = Path(source.name.lower())
    return name.with_suffix("") if name.suffix in _OPENERS else name


@contextmanager
def opened(source: Input) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file, or a pipe, for reading."""
    with Source.of(source).opened() as stream:
        yield stream


def unchecked_lines(source: Input, encoding: str = "utf-8-sig") -> Iterator[tuple[int, str]]:
    """Numbered lines with their own ends, for a reader that calls `check_line` so as to go on after a bad one."""
    # Bad bytes become surrogates, so that the error can name their line.
    with opened(source) as data, io.TextIOWrapper(data, encoding, "surrogateescape", newline="") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARS), ""), 1):
            if len(line) == MAX_LINE_CHARS:
                raise InputError(f"the line reaches the limit of {MAX_LINE_CHARS:,} characters", source, number)
            yield number, line


def check_line(line: str, source: Input, number: int) -> str:
    if not (line.isascii() or is_unicode(line)):
        raise EncodingError("this is not UTF-8 text; save the file as UTF-8", source, number)
    if "\0" in line:
        raise EncodingError("holds a NUL character, so it is binary or UTF-16; save it as UTF-8 text", source, number)
    return line


def is_unicode(text: str) -> bool:
    """False where it holds half of a surrogate pair, which no encoding can write."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def raw_lines(source: Input, encoding: str = "utf-8-sig") -> Iterator[str]:
    """A file's lines with their own line ends."""
    for number, line in unchecked_lines(source, encoding):
        yield check_line(line, source, number)


def numbered_lines(source: Input, encoding: str = "utf-8-sig") -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers and without their ends."""
    for number, line in enumerate(raw_lines(source, encoding), 1):
        if not line.isspace():
            yield number, line.rstrip("\r\n")


def first_lines(source: Input, count: int) -> list[str]:
    """The first lines that are not blank, as far as the file's start holds them, to tell its format by."""
    start = Source.of(source).start().decode("utf-8-sig", "replace")
    return list(islice(filter(str.strip, re.split(r"[\r\n]+", start)), count))


class XmlChunks:
    """Chunks that grow with the record, since expat scans an unfinished token again for each one."""

    def __init__(self, stream: IO[bytes], source: Input) -> None:
        self._stream, self._source = stream, source
        self.record_bytes = 0

    def read(self, size: int = 1 << 14, /) -> bytes:
        if self.record_bytes > MAX_XML_RECORD_BYTES:
            raise InputError(f"an XML record is over the limit of {MAX_XML_RECORD_BYTES:,} bytes", self._source)
        chunk = self._stream.read(max(size, self.record_bytes // 8))
        self.record_bytes += len(chunk)
        return chunk


def xml_records(
    source: Input, is_record: Callable[[Element, int], bool], on_comment: Callable[[], None] = lambda: None
) -> Iterator[tuple[Element, list[Element]]]:
    """The outermost elements that `is_record(element, depth)` accepts, each with its ancestors.

    Whatever has ended is dropped from the tree, so memory stays flat. No DTD or other outside file is read.
    """
    parser = XMLParser()
    parser.entity.update(entitydefs)  # names such as &alpha;, which a file's DTD would define
    ancestors: list[Element] = []
    record: Any = None
    with opened(source) as stream:
        chunks = XmlChunks(stream, source)
        try:
            for event, element in iterparse(chunks, ("start", "end", "comment"), parser):
                if event == "comment":
                    on_comment()
                    continue
                if event == "start":
                    if record is None and is_record(element, len(ancestors)):
                        record = element
                    ancestors.append(element)
                    if len(ancestors) > MAX_XML_DEPTH:
                        raise InputError(f"the XML is nested over the limit of {MAX_XML_DEPTH} levels", source)
                    continue
                ancestors.pop()
                if element is record:
                    record = None
                    yield element, ancestors
                if record is None and ancestors:
                    del ancestors[-1][0]
                    chunks.record_bytes = 0
        except ParseError as error:
            raise InputError(f"invalid XML: {ErrorString(error.code)}", source, error.position[0]) from None
        except InputError:
            raise
        except ValueError, LookupError:
            raise InputError("the XML declares an encoding that is not read; save it as UTF-8", source, 1) from None


def xml_elements(source: Input, tags: Collection[str]) -> Iterator[Element]:
    """The outermost elements with these tags, in flat memory."""
    return (element for element, _ in xml_records(source, lambda element, _: element.tag in tags))


def read_text(source: Input, most_chars: int = sys.maxsize) -> str:
    """A file's text with its line ends untouched, so that offsets index the original."""
    text = io.StringIO(newline="")
    for number, line in enumerate(raw_lines(source), 1):
        text.write(line)
        if text.tell() > most_chars:
            raise InputError(f"the text is over the limit of {most_chars:,} characters; split it", source, number)
    return text.getvalue()


def parse_json(text: str, source: Input, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"invalid JSON: {error.msg}", source, first_line + error.lineno - 1) from None
    except ValueError:
        cause = f"the JSON has a number of over {sys.get_int_max_str_digits():,} digits"
        raise InputError(cause, source, first_line) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", source, first_line) from None


def read_json(source: Input) -> Any:
    return parse_json(read_text(source), source)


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
