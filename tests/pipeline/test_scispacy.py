import json
import sys
from unittest.mock import Mock

import pytest
import spacy

from spacy_genbioel import load_vocabulary

from ..helpers import write

pytest.importorskip("scispacy")

RECORDS = [
    {
        "concept_id": "C1",
        "canonical_name": "Myocardial Infarction",
        "aliases": ["heart attack"],
        "types": ["T047"],
    },
    {
        "concept_id": "C2",
        "canonical_name": "Diabetes Mellitus",
        "aliases": [],
        "definition": "High blood sugar.",
    },
]


@pytest.fixture
def records(tmp_path):
    return write(tmp_path / "kb.jsonl", "\n".join(map(json.dumps, RECORDS)))


def test_its_vocabularies_load_through_its_loader(records, monkeypatch):
    from scispacy import linking_utils

    monkeypatch.setattr(linking_utils, "UmlsKnowledgeBase", lambda: linking_utils.KnowledgeBase(records))
    assert (
        list(load_vocabulary("scispacy:umls"))
        == list(load_vocabulary(f"scispacy:{records}"))
        == list(load_vocabulary(records))
    )


def add_scispacy_linker(nlp, records, monkeypatch):
    """Its own linker, over exact names: nmslib, by which it searches, has no build for this Python."""
    monkeypatch.setitem(sys.modules, "nmslib", Mock())
    monkeypatch.setitem(sys.modules, "nmslib.dist", Mock())
    import scispacy.linking
    from scispacy.candidate_generation import MentionCandidate
    from scispacy.linking_utils import KnowledgeBase

    kb = KnowledgeBase(records)
    ids = {name.lower(): concept_id for name, (concept_id,) in kb.alias_to_cuis.items()}
    generator = Mock(
        kb=kb, side_effect=lambda texts, k: [[MentionCandidate(ids[one.lower()], [one], [1.0])] for one in texts]
    )
    monkeypatch.setattr(scispacy.linking, "CandidateGenerator", lambda name: generator)
    nlp.add_pipe("scispacy_linker", config={"filter_for_definitions": False})


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("serializable", [True, False])
def test_both_linkers_in_one_pipeline(records, kb_file, tiny_model, monkeypatch, ours_first, serializable):
    import scispacy.abbreviation  # noqa: F401
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    nlp = spacy.blank("en")
    nlp.tokenizer = combined_rule_tokenizer(nlp)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ENTITY", "pattern": text} for text in ("heart attack", "DM")])
    nlp.add_pipe("abbreviation_detector", config={"make_serializable": serializable})
    steps = [
        lambda: nlp.add_pipe("genbioel_linker", config={"kb": kb_file, "model": tiny_model}),
        lambda: add_scispacy_linker(nlp, records, monkeypatch),
    ]
    for step in steps if ours_first else steps[::-1]:
        step()
    # With our own finder silenced, the long form can only come from scispaCy's.
    monkeypatch.setattr("spacy_genbioel.mentions.context.find_abbreviations", lambda text: ({}, []))
    ents = nlp("Diabetes mellitus (DM) led to a heart attack.").ents
    assert [(ent._.kb_id, ent._.kb_ents[0][0]) for ent in ents] == [("DM", "C2"), ("MI", "C1")]
