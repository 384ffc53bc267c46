"""What each document is about: a row for each of its concepts and assertions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from ..kb import Vocabulary
from .document import Document
from .tabular import write_rows
from .xrefs import CrossReferences

_COLUMNS = ("document", "kb_id", "name", "assertion", "count", "score")


@dataclass
class Finding:
    id: str
    name: str
    assertion: str
    count: int = 0
    score: float | None = None  # the best of its mentions', where the linker gave any


def findings_of(document: Document, kb: Vocabulary | None) -> list[Finding]:
    """In the order of their first mentions. `kb` names the ids that a file came with, and resolves alternate ones."""
    findings: dict[tuple[str, str], Finding] = {}
    for note in sorted(document.annotations, key=lambda note: note.start):
        for concept_id in dict.fromkeys(note.ids):
            candidate = note.candidate(concept_id)
            name = candidate.canonical_name if candidate else ""
            if not candidate and kb is not None and concept_id in kb:
                concept_id, name = kb[concept_id].id, kb[concept_id].canonical_name
            finding = findings.setdefault((concept_id, note.assertion), Finding(concept_id, name, note.assertion))
            finding.count += 1
            if candidate:
                finding.score = max(finding.score or 0, candidate.score)
    return list(findings.values())


def write_concepts(
    documents: Iterable[Document], stream: TextIO, kb: Vocabulary | None, xrefs: CrossReferences | None, delimiter: str
) -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        yield *_COLUMNS, *(xrefs.sources if xrefs else ())
        for document in documents:
            for one in findings_of(document, kb):
                score, codes = "" if one.score is None else f"{one.score:.2f}", xrefs.cells(one.id) if xrefs else ()
                yield document.id, one.id, one.name, one.assertion, str(one.count), score, *codes

    write_rows(rows(), stream, delimiter)
