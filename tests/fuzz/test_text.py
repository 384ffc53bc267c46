"""Whatever the text, reading it fails nowhere and costs what its size warrants."""

import sys
import unicodedata

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_genbioel.kb.normalize import head_of, loosen, normalize, plain_words, written_form
from spacy_genbioel.mentions.abbreviations import expand, find_abbreviations
from spacy_genbioel.mentions.composites import MAX_PARTS, splittings
from spacy_genbioel.mentions.context import mentions_in
from spacy_genbioel.mentions.mention import MAX_MENTION_CHARS
from spacy_genbioel.pipeline.loading import load_ner
from spacy_genbioel.pipeline.recognition import SHIPPED_NER

from ..helpers import run_python

WORDS = [*" \n()[],;.-/+'sİßα\u0301", " and ", " of ", "heart ", "failure ", "HF", "(HF)", "HFs", "II"]
texts = st.lists(st.sampled_from(WORDS) | st.characters(), max_size=40).map("".join)


@settings(max_examples=200)
@given(texts, st.lists(st.tuples(st.integers(0, 60), st.integers(0, 20)), max_size=6))
def test_any_text_can_be_read(text, extents):
    name = normalize(text)
    assert name == " ".join(name.split()) and bool(loosen(plain_words(name))) == bool(name)
    assert " " not in head_of(text) and "\n" not in written_form(text)
    long_forms = find_abbreviations(text).first
    assert all(short.removesuffix("s") in text for short in long_forms)
    assert len(expand(text, long_forms)) <= MAX_MENTION_CHARS
    assert all(2 <= len(parts) <= MAX_PARTS and all(parts) for parts in splittings(text))
    spans = [(start, start + size, "X") for start, size in extents if start + size <= len(text)]
    written = [mention.short_form or mention.text for mention in mentions_in(text, spans, 10)]
    assert written == [text[start:end] for start, end, _ in spans]


@given(st.text("aqéΐ한ﬁ \u0301\u0316\u0323\u0345\u0f73", min_size=1, max_size=30))
def test_a_long_text_is_normalised_as_a_short_one_is(text):
    padding = "x " * 300
    assert normalize(f"{padding}x{text}") == padding + normalize(f"x{text}")
    assert normalize(padding + text) == normalize(padding + unicodedata.normalize("NFKD", text))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_long_repetitive_input_takes_linear_time_and_memory():
    result = run_python("-m", "tests.fuzz.growth", 4, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_long_run_hides_no_word_even_in_a_saved_pipeline(tmp_path):
    load_ner().to_disk(tmp_path)
    saved, plain = spacy.load(tmp_path), spacy.load(SHIPPED_NER)
    assert type(saved.tokenizer) is type(load_ner().tokenizer) is not type(plain.tokenizer)
    for text in "He can't take aspirin" + "=" * 700 + " \n", "Had: " + "asthma,gout;" * 100 + "fever.":
        ours, theirs = (
            [(token.text_with_ws, token.norm_, token.is_sent_start) for token in nlp.make_doc(text)]
            for nlp in (saved, plain)
        )
        assert [token for token in ours if "=" not in token[0]] == [token for token in theirs if "=" not in token[0]]
