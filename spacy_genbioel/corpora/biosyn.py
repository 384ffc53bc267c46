"""BioSyn's processed form: `document||start|end||label||mention||ids`, with `|` between a composite's parts."""

from pathlib import Path

from ..core.files import Source, numbered_lines
from .checking import BadSpan, Records, RecordSize
from .document import Annotation, Document
from .ids import split_id_field


def read_biosyn(source: Source, name: str) -> Records:
    """The offsets index a text that these files lack, so a document is the list of its mentions."""
    mentions, notes, start, size = [], [], 0, RecordSize(source)
    for number, line in numbered_lines(source):
        size.add(line, number)
        fields = [field.strip() for field in line.split("||")]
        if len(fields) != 5 or not fields[3]:
            yield BadSpan("expected document||start|end||label||mention||ids", source, number)
            continue
        parts = tuple(fields[3].split("|"))
        mentions.append(" and ".join(parts) + "\n")
        end = start + len(mentions[-1]) - 1
        notes.append(Annotation(start, end, fields[2], split_id_field(fields[4]), parts * (len(parts) > 1)))
        start = end + 1
    yield Document(Path(name).with_suffix("").as_posix(), "".join(mentions), notes, is_prose=False)
