"""Assigning `span._.kb_id` reaches the span's originals in the Doc, and nothing else."""

import pytest
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_genbioel.pipeline.extensions import register_extensions


@pytest.fixture
def doc():
    register_extensions()
    return Doc(Vocab(), words=["word"] * 200)


def ids(spans):
    return {(span.start, span.end): span.kb_id_ for span in spans if span.kb_id_}


def test_only_the_same_extent_label_and_id_is_the_entity(doc):
    doc.ents = [Span(doc, 0, 2, "X"), Span(doc, 2, 3, "X")]
    for start, end, label, kb_id in (
        (0, 1, "X", ""),
        (1, 2, "X", ""),
        (0, 3, "X", ""),
        (0, 2, "Y", ""),
        (0, 2, "X", "B"),
    ):
        Span(doc, start, end, label, kb_id=kb_id)._.kb_id = "A"
    assert ids(doc.ents) == {}
    Span(doc, 0, 2, "X")._.kb_id = "A"
    assert ids(doc.ents) == {(0, 2): "A"}


@pytest.mark.parametrize("size", [3, 100])
def test_a_group_may_change_between_assignments(doc, size):
    doc.spans["found"] = [Span(doc, place, place + 1, "X") for place in range(size)]
    group = doc.spans["found"]
    group[0]._.kb_id = "A"
    group[1], group[2] = group[2], group[1]
    group[1]._.kb_id = "B"
    group[2] = Span(doc, 150, 151, "X")
    group[2]._.kb_id = "C"
    group.append(Span(doc, 160, 161, "X"))
    group[size]._.kb_id = "D"
    assert ids(group) == {(0, 1): "A", (2, 3): "B", (150, 151): "C", (160, 161): "D"}
