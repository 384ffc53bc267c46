"""BioSyn's processed form: `document||start|end||label||mention||ids`, with `|` between a composite's parts."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.files import numbered_lines
from .document import Annotation, Document, split_ids


def read_biosyn(path: Path) -> Iterator[Document]:
    """The offsets index a text that these files lack, so a document is the list of its mentions."""
    document = Document(path.stem, "", is_prose=False)
    for number, line in numbered_lines(path):
        fields = [field.strip() for field in line.split("||")]
        if len(fields) != 5 or not fields[3]:
            raise InputError("expected document||start|end||label||mention||ids", path, number)
        parts, start = tuple(fields[3].split("|")), len(document.text)
        document.text += " and ".join(parts) + "\n"
        end = len(document.text) - 1
        document.annotations.append(Annotation(start, end, fields[2], split_ids(fields[4]), parts * (len(parts) > 1)))
    yield document
