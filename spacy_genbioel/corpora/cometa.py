"""COMETA: a term, its SNOMED id and a sentence that holds it. The paper uses the general id."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.tables import read_columns
from .document import Annotation, Document, split_ids


def read_cometa(path: Path) -> Iterator[Document]:
    for line, (term, ids, example) in read_columns(path, "Term", "General SNOMED ID", "Example"):
        if not term:
            raise InputError("the row has no Term", path, line)
        pattern = re.escape(term)
        found = re.search(rf"\b{pattern}\b", example, re.IGNORECASE) or re.search(pattern, example, re.IGNORECASE)
        text, (start, end) = (example, found.span()) if found else (term, (0, len(term)))
        yield Document(f"{path.name}:{line}", text, [Annotation(start, end, ids=split_ids(ids))])
