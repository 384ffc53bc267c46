"""The compiled searches, against plain Python."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import load_vocabulary
from spacy_genbioel.core.arrays import Strings
from spacy_genbioel.embeddings.index import MeaningIndex
from spacy_genbioel.embeddings.texts import Wordings
from spacy_genbioel.embeddings.word_vectors import WordVectors
from spacy_genbioel.linking.model import DEFAULT_MODEL

from ..helpers import run_python

phrases = st.lists(st.text("abcé", min_size=1, max_size=5), min_size=1, max_size=3).map(" ".join)


def trigrams(text):
    padded = f" {text} ".encode()
    return {padded[start : start + 3] for start in range(len(padded) - 2)}


@given(st.lists(phrases, min_size=1, max_size=8))
def test_lexical_cosines_are_those_of_trigram_tfidf(texts):
    kb = load_vocabulary({"X": texts})
    names = list(kb.names)
    counts = Counter(gram for name in names for gram in trigrams(name))

    def product(left, right):
        return sum(
            (np.log((1 + len(names)) / (1 + counts[gram])) + 1) ** 2 for gram in trigrams(left) & trigrams(right)
        )

    query = names[0]
    expected = [product(query, name) / np.sqrt(product(query, query) * product(name, name)) for name in names]
    found = kb.lexical.compare(Strings.of_texts([query]), np.zeros(len(names), np.int64), np.arange(len(names)))[0]
    assert found == pytest.approx(expected, abs=1e-5)


def test_both_searches_find_a_reordered_name_among_thousands():
    rng = Random(0)
    parts = ["".join(rng.choices("bcdfgklmnprtaiou", k=7)) + "x" for _ in range(400)]
    names = sorted({" ".join(sorted(rng.sample(parts, 3))) for _ in range(20_000)})
    kb, vectors = load_vocabulary(dict(enumerate(names))), WordVectors.open(DEFAULT_MODEL)
    wanted = np.arange(0, len(names), 397)
    queries = [" ".join(reversed(name.split())) for name in kb.names.texts(wanted)]
    by_meaning = MeaningIndex.build(kb, vectors).search(
        Wordings.of(queries, vectors).vectors(np.arange(len(wanted))), 1
    )
    assert by_meaning[1].tolist() == wanted.tolist()
    assert (
        kb.lexical.search(Strings.of_texts(name + "s" for name in kb.names.texts(wanted)), 1)[1].tolist()
        == wanted.tolist()
    )


def test_the_compiled_loops_stay_inside_their_arrays(tiny_model, tmp_path):
    script = f"""
from spacy_genbioel import Linker, Mention
names = {{"a": ["%", "of the", "x" * 9000], "b": [" ".join(map(str, range(3000))), "心肌梗死"], "c": "of the"}}
mentions = ["of the", "%", "é" * 999, " ".join(map(str, range(270))), Mention("the", "X", "a " * 500, "\\0")]
print(len(Linker.load(names, {tiny_model!r}, k=100).link(mentions)))
"""
    result = run_python("-c", script, NUMBA_BOUNDSCHECK=1, NUMBA_CACHE_DIR=tmp_path, GENBIOEL_CACHE=tmp_path)
    assert result.stdout == "5\n", result.stderr
