"""brat standoff: `name.txt` with `name.ann`. Offsets count every character of the text file."""

import os
import re
import shutil
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.files import Source, raw_lines, read_text
from ..core.output import writing_folder
from ..mentions.assertion import PRESENT
from .checking import BadSpan, Records, RecordSize, checked_offset, checked_pieces, extent
from .document import MAX_TEXT_CHARS, Annotation, Document, Original, assertion_key, one_line
from .file_names import Names, file_name

SETTINGS_FILES = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_ENTITY = re.compile(r"(T\S+)\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s(.*))?", re.DOTALL)
_REFERENCE = re.compile(r"(N\S+)\s+(\S+) (?:Annotation:)?(\S+) (?:Referent:)?(\S+)")  # BioNLP 2013 names the two
_EVENT = re.compile(r"(E\S+)\s+[^\s:]+:(\S+)")
_ATTRIBUTE = re.compile(r"([AM]\S*)\s+(Assertion|KbAssertion) (\S+)(?: (\S+))?")
_OTHER_LINES = {"R": "relations", "*": "relations", "E": "events", "A": "attributes", "M": "attributes", "#": "notes"}
_LINE = re.compile(r"[^\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+")  # brat reads all of these as line breaks
_NO_SOURCE = "KB:"  # brat wants `source:id`
_UNLABELLED = "ENTITY"


class _Reference(NamedTuple):
    place: int
    key: str
    kind: str
    target: str  # an entity, or the event that it triggers
    concept_id: str


@dataclass
class TextFile(Original):
    """A text, with the lines of its .ann file if it has one. An annotation's place is its line's."""

    format = "brat"
    path: Path
    name: Path  # among the inputs, without a suffix
    lines: list[str] = field(default_factory=list)
    mark: str = ""  # the text's byte-order mark
    shift: int = 0  # 1 where the offsets count that mark

    def extras(self) -> Counter[str]:
        kinds = _OTHER_LINES | {"T": "annotation ids"}
        return Counter(kinds[kind] for line in self.lines if (kind := line.lstrip()[:1]) in kinds)


def pair_of(path: Path) -> tuple[Path, Path]:
    """The .txt and the .ann file that `path` is one of, whatever the case of their suffixes."""

    def spelt(suffix: str) -> Path:
        spellings = [path] * (path.suffix.lower() == suffix) + [
            path.with_suffix(one) for one in (suffix, suffix.upper())
        ]
        return next(filter(os.path.lexists, spellings), spellings[0])

    return spelt(".txt"), spelt(".ann")


def _key(line: str) -> str:
    return "".join(line.split(maxsplit=1)[:1])


def _references(lines: list[str]) -> dict[str, list[_Reference]]:
    """Each entity's normalisations."""
    triggers = {event[1]: event[2] for line in lines if (event := _EVENT.match(line.strip()))}
    references = defaultdict(list)
    for place, line in enumerate(lines):
        if found := _REFERENCE.match(line.strip()):
            reference = _Reference(place, found[1], found[2], found[3], found[4].removeprefix(_NO_SOURCE))
            references[triggers.get(found[3], found[3])].append(reference)
    return references


def _entities(source: Path, lines: list[str], text: str, shift: int = 0) -> tuple[list[Annotation], list[InputError]]:
    references, notes, faults = _references(lines), [], list[InputError]()
    for place, line in enumerate(map(str.strip, lines)):
        if entity := _ENTITY.fullmatch(line):
            try:
                offsets = [checked_offset(offset) - shift for offset in re.findall(r"\d+", entity[3])]
                pieces = checked_pieces(text, zip(offsets[::2], offsets[1::2], strict=True), entity[4])
            except InputError as error:
                faults.append(BadSpan(str(error), source, place + 1))
                continue
            # An id that two entities have belongs to the first.
            ids = tuple(dict.fromkeys(one.concept_id for one in references.pop(entity[1], ())))
            notes.append(Annotation(*extent(pieces), entity[2], ids, (), pieces * (len(pieces) > 1), place=place))
        elif line and line[0] not in _OTHER_LINES and not _REFERENCE.match(line):
            kind = BadSpan if line[0] in "TN" else InputError
            faults.append(kind("expected an entity such as `T1<tab>Disease 0 6<tab>asthma`", source, place + 1))
    return notes, faults


def _lines(path: Path) -> list[str]:
    lines, size = [], RecordSize(path)
    for number, line in enumerate(raw_lines(path), 1):
        size.add(line, number)
        lines.append(line)
    return lines


def read_annotations(path: Path, text: str) -> list[Annotation]:
    """The entities of an .ann file, all of which must fit `text`."""
    notes, faults = _entities(path, _lines(path), text)
    if faults:
        raise faults[0]
    return notes


def read_brat(source: Source, name: str) -> Records:
    if source.is_pipe:
        raise InputError("brat is a pair of files, so it cannot come through a pipe", source)
    text_path, path = pair_of(source.path)
    text_file = Source(text_path)
    text, own = read_text(text_file, MAX_TEXT_CHARS), TextFile(path, Path(name).with_suffix(""), _lines(path))
    own.mark = "\ufeff" if text_file.start().startswith(BOM_UTF8) else ""
    # brat counts a byte-order mark, but an editor may have added it since.
    readings = {shift: _entities(path, own.lines, text, shift) for shift in ((1, 0) if own.mark else (0,))}
    own.shift = min(readings, key=lambda shift: len(readings[shift][1]))
    notes, faults = readings[own.shift]
    yield from faults
    unread = sum(isinstance(fault, BadSpan) for fault in faults)
    yield Document(own.name.as_posix(), text, notes, original=own, unread_spans=unread)


def _blank_dependents(lines: list[str], gone: set[str], lost: Counter[str]) -> None:
    """brat refuses a file with a line that refers to one that is gone."""
    referring = defaultdict(list)
    for place, line in enumerate(lines):
        if line[:1] in _OTHER_LINES:
            for argument in "".join(line.split("\t")[1:2]).split():
                referring[argument.rpartition(":")[2]].append(place)
    waiting = list(gone)
    while waiting:
        for place in referring.pop(waiting.pop(), ()):
            if line := lines[place]:
                lost[f"{_OTHER_LINES[line[0]]} of what was replaced"] += 1
                waiting.append(_key(line))
                lines[place] = ""


def _entity_line(key: str, note: Annotation, text: str, shift: int, lost: Counter[str]) -> str:
    pieces, reached = [], 0
    for start, end in note.pieces:  # brat takes no fragment that crosses a line or overlaps another
        pieces += [line.span() for line in _LINE.finditer(text, max(start, reached), end)]
        reached = max(reached, end)
    if not pieces:
        lost["spans that are only line breaks"] += 1
        return ""
    label = "_".join(one_line(note.label).split())
    lost["labels and ids whose spaces became underscores"] += label != note.label
    offsets = ";".join(f"{start + shift} {end + shift}" for start, end in pieces)
    return f"{key}\t{label or _UNLABELLED} {offsets}\t{' '.join(text[start:end] for start, end in pieces)}"


def _reference_line(key: str, kind: str, target: str, note: Annotation, concept_id: str, lost: Counter[str]) -> str:
    written = "_".join(one_line(concept_id).split()) or "_"
    lost["labels and ids whose spaces became underscores"] += written != concept_id
    has_source = ":" in written[1:-1] and not written.startswith((_NO_SOURCE, "Referent:"))
    candidate = note.candidate(concept_id)
    name = one_line(candidate.canonical_name) if candidate else ""
    return f"{key}\t{kind} {target} {written if has_source else _NO_SOURCE + written}\t{name}"


def _assertions(lines: list[str]) -> dict[str, dict[str, tuple[int, str]]]:
    """Each entity's attributes that have the names of ours, with their places and values."""
    attributes: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
    for place, line in enumerate(lines):
        if found := _ATTRIBUTE.fullmatch(line.strip()):
            attributes[found[3]][found[2]] = place, found[4]
    return attributes


def _annotation_file(document: Document, text: str, own: TextFile | None, lost: Counter[str]) -> str:
    lines = list(own.lines) if own else []
    references, taken, gone = _references(lines), set(map(_key, lines)), set()
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"

    def unused(prefix: str) -> Iterator[str]:
        return (key for number in count(1) if (key := f"{prefix}{number}") not in taken)

    entity_keys, reference_keys, added = unused("T"), unused("N"), []
    attribute_keys, attributes = unused("A"), {} if document.spans_dropped else _assertions(lines)
    if document.spans_dropped:
        gone = {key for key in taken if key[:1] in ("T", "N")}
        lines = ["" if _key(line) in gone else line for line in lines]
    for note in document.annotations:
        if own and note.place is not None:
            key = _key(own.lines[note.place])
            old = references.pop(key, [])
        elif line := _entity_line(key := next(entity_keys), note, text, own.shift if own else 0, lost):
            added.append(line)
            old = []
        else:
            continue
        wanted, present = set(note.ids), {one.concept_id for one in old}
        stale = [one for one in reversed(old) if one.concept_id not in wanted]
        for concept_id in (one for one in note.ids if one not in present):
            if stale:
                one = stale.pop()
                lines[one.place] = _reference_line(one.key, one.kind, one.target, note, concept_id, lost) + ending
            else:
                added.append(_reference_line(next(reference_keys), "Reference", key, note, concept_id, lost))
        for one in stale:
            lines[one.place] = ""
            gone.add(one.key)
        if note.assertion and (note.link is not None or not own or note.place is None):
            marks = attributes.get(key, {})
            name = assertion_key(note, {name: value for name, (_, value) in marks.items()}, "Assertion", "KbAssertion")
            if name not in marks and (marks or note.assertion != PRESENT):  # as in brat, the default is not written
                added.append(f"{next(attribute_keys)}\t{name} {key} {note.assertion}")
            elif name in marks and marks[name][1] != note.assertion:
                lines[marks[name][0]] = f"{_key(lines[marks[name][0]])}\t{name} {key} {note.assertion}{ending}"
    _blank_dependents(lines, gone, lost)
    kept = "".join(lines)
    gap = ending if added and kept and not kept.endswith(("\r", "\n")) else ""
    return kept + gap + "".join(line + ending for line in added)


def _copy_settings(own: TextFile, folder: Path, seen: set[Path]) -> None:
    """brat's configuration, from the document's folder up to the corpus's."""
    for source, inside in zip(own.path.absolute().parents, own.name.parents, strict=False):
        if inside not in seen:
            seen.add(inside)
            for name in SETTINGS_FILES:
                if (source / name).is_file():
                    shutil.copyfile(source / name, folder / inside / name)


def write_brat(documents: Iterable[Document], folder: Path, lost: Counter[str]) -> None:
    """Create `folder`, with two files for each document. Those that were files keep their subfolders."""
    names, configured = Names(), set[Path]()
    with writing_folder(folder, None) as scratch:
        for document in documents:
            own = document.original if isinstance(document.original, TextFile) else None
            name = names.take(own.name.as_posix() if own else file_name(document.id))
            text = document.text if own else re.sub(r"\A\ufeff|\0", " ", document.text)
            lost["document ids that were respelt or numbered"] += name != (own.name.as_posix() if own else document.id)
            lost["texts whose control characters became spaces"] += text != document.text
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            contents = {"txt": (own.mark if own else "") + text, "ann": _annotation_file(document, text, own, lost)}
            for suffix, content in contents.items():
                (scratch / f"{name}.{suffix}").write_text(content, encoding="utf-8", newline="")
            if own:
                _copy_settings(own, scratch, configured)
