"""Timing a linking pipeline on a folder of ready Docs, in the same way in our environment and in scispaCy's."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from .measuring import peak_megabytes, seconds


def read_docs(nlp: Language, path: Path) -> list[Doc]:
    return list(DocBin().from_disk(path).get_docs(nlp.vocab))


def _rate(batches: list[list[Doc]], link: Callable[[list[Doc]], object]) -> float:
    return sum(len(doc.ents) for docs in batches for doc in docs) / seconds(lambda: list(map(link, batches)))


def measure(
    nlp: Language,
    folder: Path,
    launched: float,
    link_strings: Callable[[list[str]], object],
    candidates_of: Callable[[Span], Sequence[Sequence]],
) -> None:
    """Print the figures as JSON, with the best id for each of the test split's spans."""
    nlp(read_docs(nlp, folder / "first.spacy")[0])
    figures = {"first link, s": time.time() - launched}
    test = read_docs(nlp, folder / "test.spacy")
    figures["nlp.pipe, mentions/s"] = _rate([test], lambda docs: list(nlp.pipe(docs)))
    figures["peak memory, MB"] = peak_megabytes()
    answers = [found[0][0] if (found := candidates_of(ent)) else None for doc in test for ent in doc.ents]

    sentences = read_docs(nlp, folder / "sentences.spacy")
    figures["one sentence, ms"] = 1000 * seconds(lambda: list(map(nlp, sentences))) / len(sentences)
    figures["nlp(doc), mentions/s"] = _rate(
        [read_docs(nlp, folder / "single.spacy")], lambda docs: list(map(nlp, docs))
    )
    dozens = [read_docs(nlp, path) for path in sorted(folder.glob("dozen-*.spacy"))]
    figures["by the dozen, mentions/s"] = _rate(dozens, lambda docs: list(nlp.pipe(docs)))
    if texts := json.loads((folder / "strings.json").read_text()):
        figures["plain strings, mentions/s"] = len(texts) / seconds(lambda: link_strings(texts))
    print(json.dumps(figures | {"answers": answers}))
