"""Absent findings on NegEx, beside negspacy and medspaCy where installed: python -m benchmarks.negation DATA

It imports little of this package, so that it also runs in an environment that holds medspaCy's older spaCy.
"""

import json
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Span

from spacy_genbioel.core.files import numbered_lines
from spacy_genbioel.mentions.assertion import ABSENT, Asserter

IsAbsent = Callable[[str, int, int], bool]


def _by_pipeline(nlp: Language, is_absent: Callable[[Span], bool]) -> IsAbsent:
    """The pipeline's first component splits sentences, and the rest read the entity."""
    (_, split), *rest = nlp.pipeline

    def run(text: str, start: int, end: int) -> bool:
        doc = split(nlp.make_doc(text))
        doc.ents = [doc.char_span(start, end, "FINDING", alignment_mode="expand")]
        for _, component in rest:
            doc = component(doc)
        return is_absent(doc.ents[0])

    return run


def systems() -> Iterator[tuple[str, IsAbsent]]:
    asserter = Asserter()
    yield "genbioel_assertion", lambda text, start, end: asserter(text, [(start, end)]) == [ABSENT]
    if find_spec("negspacy"):
        import negspacy.negation  # noqa: F401

        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
        nlp.add_pipe("negex")  # with its clinical terms
        yield f"negspacy {version('negspacy')}", _by_pipeline(nlp, lambda span: span._.negex)
    if find_spec("medspacy"):
        import medspacy
        from loguru import logger

        logger.disable("PyRuSH")  # it logs every sentence
        nlp = medspacy.load(medspacy_enable=["medspacy_pyrush", "medspacy_context"])
        yield f"medspaCy {version('medspacy')}", _by_pipeline(nlp, lambda span: span._.is_negated)


def main(
    data: Annotated[Path, typer.Argument(help="The data folder.", exists=True, file_okay=False)],
    split: Annotated[str, typer.Option(help="dev or test.")] = "dev",
) -> None:
    records = [json.loads(line) for _, line in numbered_lines(data / "suite" / "negex" / f"{split}.jsonl.xz")]
    cases = [(record["text"], span["start"], span["end"]) for record in records for span in record["spans"]]
    gold = [span["negated"] for record in records for span in record["spans"]]
    print(f"{len(gold):,} findings, of which {sum(gold):,} are absent")
    print("| System | Precision | Recall | F1 | Sentences a CPU second |\n|" + " --- |" * 5)
    for name, is_absent in systems():
        is_absent(*cases[0])  # loads its rules
        started = time.process_time()
        found = [is_absent(*case) for case in cases]
        rate = len(cases) / (time.process_time() - started)
        right = sum(one and other for one, other in zip(found, gold, strict=True))
        shares = right / sum(found), right / sum(gold), 2 * right / (sum(found) + sum(gold))
        print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} | {rate:,.0f} |")


if __name__ == "__main__":
    typer.run(main)
