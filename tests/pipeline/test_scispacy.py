import json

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
    from scispacy.candidate_generation import DEFAULT_KNOWLEDGE_BASES
    from scispacy.linking_utils import KnowledgeBase

    monkeypatch.setitem(DEFAULT_KNOWLEDGE_BASES, "umls", lambda: KnowledgeBase(records))
    assert (
        list(load_vocabulary("scispacy:umls"))
        == list(load_vocabulary(f"scispacy:{records}"))
        == list(load_vocabulary(records))
    )


def add_scispacy_linker(nlp, records, monkeypatch):
    import nmslib
    import scispacy.linking
    from scispacy.candidate_generation import CandidateGenerator
    from scispacy.linking_utils import KnowledgeBase
    from sklearn.feature_extraction.text import TfidfVectorizer

    kb, vectorizer = (
        KnowledgeBase(records),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype="float32"),
    )
    index = nmslib.init(method="hnsw", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR)
    index.addDataPointBatch(vectorizer.fit_transform(kb.alias_to_cuis))
    index.createIndex()
    generator = CandidateGenerator(index, vectorizer, list(kb.alias_to_cuis), kb)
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
