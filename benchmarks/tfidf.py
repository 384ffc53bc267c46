"""The baseline of scispaCy and text2term: the nearest name by character 3-gram TF-IDF, found exactly."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash
from sklearn.feature_extraction.text import TfidfVectorizer

from spacy_genbioel import Vocabulary
from spacy_genbioel.core.output import writing_text

_METHOD = 1  # raise it with any change that could alter an answer
_COSINES_AT_ONCE = 20_000_000
_TIE = 1e-6


def nearest_concepts(kb: Vocabulary, texts: Sequence[str]) -> list[str | None]:
    """For each text, the id of the concept with the nearest name. A canonical name wins a tie, then the first."""
    is_canonical = np.zeros(len(kb.synonyms), bool)
    is_canonical[kb.first_synonym[:-1]] = True
    order = np.argsort(~is_canonical, kind="stable")
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    postings = vectorizer.fit_transform(kb.synonyms.texts(order)).T.tocsr()
    distinct, answers = sorted(set(texts)), {}
    step = max(1, _COSINES_AT_ONCE // len(order))
    for start in range(0, len(distinct), step):
        batch = distinct[start : start + step]
        for text, cosines in zip(batch, vectorizer.transform(batch) @ postings, strict=True):
            if cosines.nnz:
                best = cosines.indices[cosines.data >= cosines.data.max() - _TIE].min()
                answers[text] = kb.ids[kb.synonym_concepts[order[best]]]
    return [answers.get(text) for text in texts]


def kept_nearest_concepts(kb: Vocabulary, texts: Sequence[str], folder: Path) -> list[str | None]:
    """`nearest_concepts`, worked out once for each vocabulary and list of texts."""
    key = xxhash.xxh3_64_hexdigest(json.dumps([_METHOD, kb.facts["fingerprint"], list(texts)]).encode())
    path = folder / f"{key}.json"
    if not path.exists():
        with writing_text(path) as stream:
            json.dump(nearest_concepts(kb, texts), stream)
    return json.loads(path.read_text(encoding="utf-8"))
