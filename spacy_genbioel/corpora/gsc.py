"""GSC+: an id, the text, then start, end, mention and HPO id on a line for each mention."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.files import numbered_lines
from .document import Annotation, Document, checked_span, split_ids


def read_gsc(path: Path) -> Iterator[Document]:
    document = None
    for number, line in numbered_lines(path):
        fields = line.strip().split("\t")
        if document and not document.text:
            document.text = line
        elif len(fields) == 1:
            if document:
                yield document
            document = Document(fields[0], "")
        elif document and len(fields) >= 4:
            try:
                span = checked_span(document.text, *fields[:3])
            except ValueError as error:
                raise InputError(str(error), path, number) from None
            document.annotations.append(Annotation(*span, "PHENOTYPE", split_ids(fields[3])))
        else:
            raise InputError("expected start, end, mention and id, separated by tabs", path, number)
    if document:
        yield document
