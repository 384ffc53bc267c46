"""GSC+: an id, the text, then start, end, mention and HPO id on a line for each mention."""

from ..core.errors import InputError
from ..core.files import Source, numbered_lines
from .checking import BadSpan, Records, RecordSize, checked_span
from .document import Annotation, Document
from .ids import split_id_field


def _annotation(fields: list[str], text: str) -> Annotation:
    if len(fields) < 4:
        raise InputError("expected start, end, mention and id, separated by tabs")
    return Annotation(*checked_span(text, *fields[:3]), "PHENOTYPE", split_id_field(fields[3]))


def read_gsc(source: Source) -> Records:
    document, size = None, RecordSize(source)
    for number, line in numbered_lines(source):
        size.add(line, number)
        fields = line.strip().split("\t")
        if document and not document.text:
            document.text = line
        elif len(fields) == 1:
            if document:
                yield document
            document, size = Document(fields[0], ""), RecordSize(source)
        elif document is None:
            yield InputError("expected a document's id, on a line of its own", source, number)
        else:
            try:
                document.annotations.append(_annotation(fields, document.text))
            except InputError as error:
                document.unread_spans += 1
                yield BadSpan(str(error), source, number)
    if document:
        yield document
