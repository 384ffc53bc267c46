"""brat standoff: `name.txt` with `name.ann`. Offsets count every character of the text file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import numbered_lines, read_text
from ..core.output import writing_folder
from .document import Annotation, Document, checked_span, one_line

_ENTITY = re.compile(r"(T\w+)\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s(.*))?")
_REFERENCE = re.compile(r"N\w+\s+\S+ (T\w+) (\S+)(?:\s.*)?")
_NO_SOURCE = "KB:"  # brat wants `source:id`
_UNLABELLED = "ENTITY"


def _entity(label: str, offsets: str, mention: str | None, text: str | None) -> Annotation:
    pieces = [(int(start), int(end)) for start, end in (piece.split() for piece in offsets.split(";"))]
    if text is not None:
        joined = " ".join(text[slice(*checked_span(text, *piece))] for piece in pieces)
        try:
            checked_span(joined, 0, len(joined), mention)
        except ValueError:
            raise ValueError(f"the text at {offsets} is not the mention on this line") from None
    pieces.sort()
    return Annotation(pieces[0][0], pieces[-1][1], label, fragments=tuple(pieces) * (len(pieces) > 1))


def read_annotations(path: Path, text: str | None = None) -> list[Annotation]:
    """The entities of an .ann file, with the ids of their normalisations, checked against `text` if given."""
    entities, ids = [], defaultdict(list)
    for number, line in numbered_lines(path):
        line = line.strip()
        try:
            if entity := _ENTITY.fullmatch(line):
                entities.append((entity[1], _entity(entity[2], entity[3], entity[4], text)))
            elif reference := _REFERENCE.fullmatch(line):
                ids[reference[1]].append(reference[2].removeprefix(_NO_SOURCE))
            elif line[0] not in "REAM#*":  # relations, events, attributes and notes
                raise ValueError("expected an entity such as `T1<tab>Disease 0 6<tab>asthma`")
        except ValueError as error:
            raise InputError(str(error), path, number) from None
    return [replace(entity, ids=tuple(ids[key])) for key, entity in entities]


def read_brat(path: Path) -> Iterator[Document]:
    text = read_text(path.with_suffix(".txt"))
    yield Document(path.stem, text, read_annotations(path.with_suffix(".ann"), text))


def _lines(document: Document) -> Iterator[str]:
    references = 0
    for number, note in enumerate(document.annotations, 1):
        # brat cannot show a fragment that crosses a line.
        pieces = [
            line.span() for piece in note.pieces for line in re.compile(r"[^\r\n]+").finditer(document.text, *piece)
        ]
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        mention = one_line(" ".join(document.text[start:end] for start, end in pieces))
        yield f"T{number}\t{'_'.join(note.label.split()) or _UNLABELLED} {offsets}\t{mention}\n"
        names = {candidate.id: candidate.canonical_name for candidate in note.link or ()}
        for concept_id in note.ids:
            references += 1
            reference = "_".join((concept_id if ":" in concept_id else _NO_SOURCE + concept_id).split())
            yield f"N{references}\tReference T{number} {reference}\t{one_line(names.get(concept_id, ''))}\n"


def write_brat(documents: Iterable[Document], folder: Path) -> None:
    """Create `folder`, with two files for each document."""
    taken: set[str] = set()
    with writing_folder(folder, None) as scratch:
        for document in documents:
            name = re.sub(r"[^\w.-]+", "_", document.id.removesuffix(".txt")).strip(".")[:150] or "document"
            name = f"{name}-{len(taken) + 1}" if name.casefold() in taken else name
            taken.add(name.casefold())
            (scratch / f"{name}.txt").write_text(document.text, encoding="utf-8", newline="")
            (scratch / f"{name}.ann").write_text("".join(_lines(document)), encoding="utf-8", newline="")
