import pickle
import shutil

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from ..helpers import write

TEXT = "Aspirin for a basal cell carcinoma; short, broad thumbs."
ENTITIES = [
    ("Aspirin", "substance", ["21"]),
    ("basal cell carcinoma", "finding", ["7"]),
    ("short, broad thumbs", "finding", ["1", "2"]),
]


def pipeline(*configs, patterns=()):
    nlp = spacy.blank("en")
    if patterns:
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
    for number, config in enumerate(configs):
        nlp.add_pipe("genbioel_finder", f"finder{number}", config=config)
    return nlp


def shown(spans):
    return [(span.text, span.label_, span._.kb_ids) for span in spans]


def test_longest_mentions_are_entities_and_nested_ones_spans(terms):
    nlp = pipeline({"kb": terms, "spans_key": "all"})
    doc = nlp(nlp(TEXT))
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    for own in (doc, stored, *nlp.pipe([TEXT])):
        assert shown(own.ents) == ENTITIES and own.ents[0]._.kb_candidates[0].canonical_name == "Aspirin"
        assert [span.kb_id_ for span in own.spans["all"]] == ["21", "7", "8", "1", "2"]
    assert not nlp("").ents and not nlp.analyze_pipes()["problems"]["finder0"]


def test_entities_that_are_set_stay_unless_overwritten(terms):
    patterns = [{"label": "PLACE", "pattern": "a basal", "id": "x"}, {"label": "WORD", "pattern": "for"}]
    kept = pipeline({"kb": terms}, patterns=patterns)(TEXT).ents
    assert (
        shown(kept) == [ENTITIES[0], ("for", "WORD", []), ("a basal", "PLACE", []), ENTITIES[2]] and kept[2].id_ == "x"
    )
    replaced = pipeline({"kb": terms, "overwrite": True}, patterns=patterns)(TEXT).ents
    assert shown(replaced) == [ENTITIES[0], ("for", "WORD", []), *ENTITIES[1:]]


def test_two_finders_share_a_pipeline(terms):
    doc = pipeline(*({"kb": terms, "types": [kind], "spans_key": "all"} for kind in ("finding", "substance")))(TEXT)
    assert shown(doc.ents) == ENTITIES and len(doc.spans["all"]) == 5


def test_mentions_in_one_token_are_one_entity(terms):
    assert shown(pipeline({"kb": terms})("Had seizures;constipation today").ents) == [
        ("seizures;constipation", "finding", ["3", "4"])
    ]


def test_a_saved_finder_needs_no_source_and_builds_nothing(terms, tmp_path, monkeypatch, no_network):
    own = shutil.copy(terms, tmp_path / "terms.csv")
    reviewed = write(tmp_path / "reviewed.csv", "mention,kb_id,verdict\ntummy trouble,4,accept\n")
    nlp = pipeline({"kb": str(own), "corrections": str(reviewed)})
    assert shown(pickle.loads(pickle.dumps(nlp))(TEXT).ents) == ENTITIES
    nlp.to_disk(tmp_path / "saved")
    own.unlink()
    reviewed.unlink()
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr("spacy_genbioel.finding.lexicon.Lexicon.build")
    doc = spacy.load(tmp_path / "saved")(f"{TEXT} Tummy trouble.")
    assert shown(doc.ents) == [*ENTITIES, ("Tummy trouble", "finding", ["4"])]


def test_scoring(terms):
    nlp = pipeline({"kb": terms})
    gold = nlp.make_doc("Aspirin gave her constipation and wind.")
    gold.ents = [
        gold.char_span(17, 29, "finding", "4"),
        gold.char_span(34, 38, "finding", "3"),
        gold.char_span(8, 12, "x", "1"),
    ]
    scores = nlp.evaluate([Example(nlp.make_doc(gold.text), gold)])
    assert (scores["nel_micro_p"], scores["nel_micro_r"]) == (0.5, pytest.approx(1 / 3))
