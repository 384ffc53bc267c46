"""AskAPatient: a concept's id, its name and a phrase on each line, separated by tabs."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.files import numbered_lines
from .document import Annotation, Document, split_ids


def is_published_file(path: Path) -> bool:
    return path.name.lower().startswith("askapatient")


def read_askapatient(path: Path) -> Iterator[Document]:
    for number, line in numbered_lines(path, "latin-1" if is_published_file(path) else "utf-8-sig"):
        fields = [field.strip() for field in line.rstrip("\t").split("\t")]
        if len(fields) != 3 or not fields[2]:
            raise InputError("expected an id, a name and a phrase, separated by tabs", path, number)
        yield Document(f"{path.name}:{number}", fields[2], [Annotation(0, len(fields[2]), ids=split_ids(fields[0]))])
