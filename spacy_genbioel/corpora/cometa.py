"""COMETA: a term, its SNOMED id and a sentence that holds it. The paper uses the general id."""

import re

from ..core.errors import InputError
from ..core.files import Source
from ..core.tables import read_columns
from ..mentions.mention import MAX_MENTION_CHARS
from .checking import Records
from .document import Annotation, Document
from .ids import split_id_field


def read_cometa(source: Source, name: str) -> Records:
    faults: list[InputError] = []
    for line, (term, ids, example) in read_columns(
        source, "Term", "General SNOMED ID", "Example", on_fault=faults.append
    ):
        if not 0 < len(term) <= MAX_MENTION_CHARS:
            yield InputError(f"the row has no Term, or one of over {MAX_MENTION_CHARS:,} characters", source, line)
            continue
        pattern = re.escape(term)
        found = re.search(rf"\b{pattern}\b", example, re.IGNORECASE) or re.search(pattern, example, re.IGNORECASE)
        text, (start, end) = (example, found.span()) if found else (term, (0, len(term)))
        yield Document(f"{name}:{line}", text, [Annotation(start, end, ids=split_id_field(ids.removesuffix(".0")))])
    yield from faults
