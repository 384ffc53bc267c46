"""The shipped model, MeSH and NER."""

import pytest

import spacy_genbioel
from spacy_genbioel import Concept, Linker, Mention


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy_genbioel.load()
    nlp("")
    return nlp


@pytest.fixture(scope="module")
def linker(nlp):
    return nlp.get_pipe("genbioel_finder").linker


def test_raw_text(nlp):
    doc = nlp("He had a heart attack after taking ibuprofen.")
    assert [(ent.text, ent.label_, ent._.kb_id) for ent in doc.ents] == [
        ("heart attack", "DISEASE", "D009203"),
        ("ibuprofen", "CHEMICAL", "D007052"),
    ]


def test_a_word_that_no_name_has_is_found(nlp):
    assert [ent._.kb_id for ent in nlp("Cisplatin nephrotoxicity is common.").ents] == ["D002945", "D007674"]


def test_wordings_that_are_not_names(linker):
    expected = {"hypertensive": "D006973", "cancer of the ovaries": "D010051", "renal stone": "D007669"}
    assert [link.id for link in linker.link(expected)] == list(expected.values())


def test_a_drug_links_to_its_salt(linker):
    assert [link[0].canonical_name for link in linker.link(["quetiapine"]) if link.id] == ["Quetiapine Fumarate"]


def test_a_near_exact_name_links_in_a_vocabulary_that_the_generator_has_not_seen():
    names = {"1": "Calcification of falx cerebri", "2": "Abnormality of the falx cerebri", "3": "Preauricular pit"}
    links = Linker.load(names).link(["calcification of the falx cerebri", "pre-auricular pits"])
    assert [link.id for link in links] == ["1", "3"]


def test_a_label_overrules_an_exact_name(linker):
    assert linker.link([Mention("cold", "DISEASE", "He has a ", ".")])[0].id == "D003139"


def test_composite(linker):
    assert linker.link([Mention("breast and ovarian cancer", "DISEASE")])[0].ids == ("D001943", "D010051")


def test_what_is_not_in_the_vocabulary_is_not_linked(linker):
    links = linker.link([Mention("Zorblatinib", "CHEMICAL"), "Zorblatinib", "Tuesday", "--"])
    assert linker.calibrated and [link.id for link in links] == [None] * 4
    assert links[0].candidates


def test_context_decides_a_shared_name(kb_file):
    mentions = [
        Mention("cold", "", "She caught a common ", " last week."),
        Mention("cold", "", "exposure to ", ""),
    ]
    assert [link.id for link in Linker.load(kb_file).link(mentions)] == ["CC", "CT"]


def test_linking_opens_no_connection_and_leaves_no_text(nlp, cache, no_network, capfd, caplog):
    before = sorted(cache.rglob("*"))
    assert spacy_genbioel.load()("Mrs Quillfeather has kidney trouble and asthma.").ents
    assert sorted(cache.rglob("*")) == before
    assert "Quillfeather" not in "".join(capfd.readouterr()) + caplog.text


@pytest.mark.parametrize("kind", ["sign", "morphologic abnormality", "something of our own"])
def test_a_type_that_we_know_nothing_about_is_neutral(kind):
    concepts = [Concept("1", ("Seizure",), types=(kind,)), Concept("2", ("Epilepsy",), types=("disease",))]
    links = Linker.load(concepts).link([Mention("seizure", "DISEASE"), Mention("seizures", "DISEASE")])
    assert [link.id for link in links] == ["1", "1"]
