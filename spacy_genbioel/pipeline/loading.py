"""A ready pipeline: an NER and the linker."""

import os
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..core.errors import InputError
from .factories import ASSERTION, LINKER
from .tokenizer import bound_tokenizer

DEFAULT_NER = Path(__file__).parents[1] / "assets" / "ner"


def load_ner(ner: str | Path | None = None) -> Language:
    try:
        nlp = spacy.load(DEFAULT_NER if ner is None else ner)
    except OSError:
        raise InputError("is neither an installed spaCy pipeline nor a pipeline's folder", ner) from None
    bound_tokenizer(nlp)
    return nlp


def load(
    kb: str | Path = "mesh",
    model: str | Path | None = None,
    *,
    ner: str | Path | None = None,
    **settings: Any,
) -> Language:
    """Our disease and chemical NER, or the pipeline `ner`, followed by a linker with the component's settings."""
    nlp = load_ner(ner)
    nlp.add_pipe(LINKER, config={"kb": os.fspath(kb), "model": model and os.fspath(model), **settings})
    if ASSERTION not in nlp.pipe_names:
        nlp.add_pipe(ASSERTION)
    return nlp
