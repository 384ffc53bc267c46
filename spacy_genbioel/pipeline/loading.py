"""A ready pipeline: the finder, or an NER and the linker; and then assertion."""

import os
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..core.errors import InputError
from ..mentions.assertion import Cues
from .factories import ASSERTION, FINDER, LINKER
from .recognition import FINDER_NAME, SHIPPED_NAME, SHIPPED_NER, recognition_for
from .tokenizer import bound_tokenizer


def load_ner(ner: str | Path = SHIPPED_NER) -> Language:
    try:
        nlp = spacy.load(ner)
    except OSError:
        cause = f"is not {FINDER_NAME}, {SHIPPED_NAME}, an installed spaCy pipeline or a pipeline's folder"
        raise InputError(cause, ner) from None
    bound_tokenizer(nlp)
    return nlp


def blank_pipeline() -> Language:
    bound_tokenizer(nlp := spacy.blank("en"))
    return nlp


def _plain(value: Any) -> Any:
    """A config holds no paths."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def load(
    kb: str | Path = "mesh",
    model: str | Path | None = None,
    *,
    ner: str | Path | None = None,
    cues: Cues | str | Path | None = None,
    **settings: Any,
) -> Language:
    """A pipeline that finds mentions, links them with the components' settings, and marks their assertion.

    `ner` is "kb" for the finder, "shipped" for our NER of diseases and chemicals, or a spaCy pipeline. By default it is
    the finder, which in the shipped MeSH then looks for diseases and chemicals unless `labels`, `types` or `under` says
    otherwise. `cues` are further cues for assertion.
    """
    recognition = recognition_for(kb, ner, settings)
    config = {name: _plain(value) for name, value in {"kb": os.fspath(kb), "model": model, **settings}.items()}
    if recognition.labels:
        config["labels"] = list(recognition.labels)
    nlp = blank_pipeline() if recognition.ner is None else load_ner(recognition.ner)
    nlp.add_pipe(FINDER if recognition.ner is None else LINKER, config=config)
    if ASSERTION not in nlp.component_names:
        nlp.add_pipe(ASSERTION, config={"cues": _plain(cues)})
    elif cues is not None:
        raise InputError(f"has its own {ASSERTION}; give the cues to that", ner)
    return nlp
