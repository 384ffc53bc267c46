"""AskAPatient: a concept's id, its name and a phrase on each line, separated by tabs."""

from ..core.errors import InputError
from ..core.files import Input, Source, numbered_lines
from .checking import Records
from .document import Annotation, Document
from .ids import split_id_field


def is_published_file(source: Input) -> bool:
    return source.name.lower().startswith("askapatient")


def read_askapatient(source: Source, name: str) -> Records:
    for number, line in numbered_lines(source, "latin-1" if is_published_file(source) else "utf-8-sig"):
        fields = [field.strip() for field in line.rstrip("\t").split("\t")]
        if len(fields) != 3 or not fields[2]:
            yield InputError("expected an id, a name and a phrase, separated by tabs", source, number)
        else:
            note = Annotation(0, len(fields[2]), ids=split_id_field(fields[0]))
            yield Document(f"{name}:{number}", fields[2], [note])
