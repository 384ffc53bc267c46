"""`Linker.find`, with the default model on a small list of our own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import InputError, Linker

from ..helpers import write
from .conftest import found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Constipation", [("Constipation", "4")]),
        ("SHE HAS SEIZURES AND CONSTIPATION.", [("SEIZURES", "3"), ("CONSTIPATION", "4")]),
        ("X-rays showed dysplasia of the patella.", [("dysplasia of the patella", "5")]),
        ("He has dysplastic patellae.", [("dysplastic patellae", "5")]),
        ("There is a pre-auricular pit.", [("pre-auricular pit", "12")]),
        ("Exam: single left palmar crease.", [("single left palmar crease", "14")]),
        ("Siezures since birth, constipaton.", [("Siezures", "3"), ("constipaton", "4")]),
        ("She has short, broad thumbs.", [("short, broad thumbs", "1", "2")]),
        ("Born with cleft lip and palate.", [("cleft lip and palate", "9", "10")]),
        ("EARS: low set", [("low set", "6")]),
        ("Known Sjogren's syndrome.", [("Sjogren's syndrome", "15")]),
        ("A ventricular septal\r\ndefect was closed.", [("ventricular septal\r\ndefect", "11")]),
        ("患者有糖尿病。", [("糖尿病", "16")]),
        ("😀 The uptake of Ca(2+) rose.", [("Ca(2+)", "22")]),
        ("The thumb is short. Broad gait.", [("thumb is short", "1")]),
    ],
)
def test_names_as_people_write_them(linker, text, expected):
    assert found(linker, text) == expected


@pytest.mark.parametrize(
    "text", ["This may lead to delays.", "All were well, and all went home.", "The ureter is wide.", "", " \n", "..."]
)
def test_words_that_are_no_mention(linker, text):
    assert found(linker, text) == []


def test_a_short_form_follows_its_own_text(linker):
    defined = "A ventricular septal defect (VSD) was seen. The VSD was closed."
    other = "The variable speed drive (VSD) was seen. The VSD was closed."
    assert [[one.link.id for one in own] for own in linker.find([defined, other])] == [["11"] * 3, []]


def test_nested_mentions_and_a_lists_members(linker):
    text = "A basal cell carcinoma; short, broad thumbs."
    assert found(linker, text) == [("basal cell carcinoma", "7"), ("short, broad thumbs", "1", "2")]
    assert found(linker, text, nested=True) == [
        ("basal cell carcinoma", "7"),
        ("carcinoma", "8"),
        ("short, broad thumbs", "1", "2"),
        ("broad thumbs", "2"),
    ]


def test_a_name_that_is_only_part_of_a_mention_elsewhere_is_found():
    linker = Linker.load({"1": "Autosomal recessive", "2": "Fever"})
    assert found(linker, "It is a rare autosomal recessive disease.")[0][1] == "1"


def test_labels_are_types_and_can_be_chosen(linker, terms):
    text = "Aspirin gave her constipation."
    assert [one.label for one in linker.find([text])[0]] == ["substance", "finding"]
    assert found(Linker.load(terms, labels=["FINDING"]), text) == [("constipation", "4")]
    assert Linker.load({"1": ["constipation"]}).find([text])[0][0].label == "CONCEPT"
    with pytest.raises(InputError, match="GENE.*finding"):
        Linker.load(terms, labels=["GENE"]).find([text])


def test_the_threshold_is_on_the_matchs_score(linker, terms):
    [[match]] = linker.find(["Exam: single left palmar crease."])
    assert 0 < match.link[0].score < 1 and sum(one.score for one in match.link) <= 1 + 1e-6
    assert not found(Linker.load(terms, threshold=1), "Exam: single left palmar crease.")


def test_missing_values_and_a_bare_string(linker):
    assert linker.find([None, float("nan")]) == [[], []] and linker.find([]) == []
    with pytest.raises(TypeError, match="list of texts"):
        linker.find("No seizures.")


def test_lexical_mode_loads_no_generator(terms, tiny_model, monkeypatch):
    monkeypatch.delattr("spacy_genbioel.generator.generator.Generator.__init__")
    linker = Linker.load(terms, mode="lexical")
    assert found(linker, "Epileptic fits and broad thumbs") == [("Epileptic fits", "3"), ("broad thumbs", "2")]
    assert [one.ids for one in linker.link(["patella dysplasias", "Tuesday"])] == [("5",), ()]
    with pytest.raises(InputError, match="lexical"):
        Linker.load(terms, tiny_model, mode="lexical")


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_any_bart_finds(terms, tiny_model, mode):
    assert found(Linker.load(terms, tiny_model, mode=mode), "He has constipation.")[0][0] == "constipation"


def test_corrections(terms, tmp_path):
    rows = [
        "tummy trouble,4,accept",
        "lead,,no mention",
        "epileptic fit,3,reject",
        "palate,10,accept",
        "cell,21,accept",
    ]
    reviewed = write(tmp_path / "reviewed.csv", "\n".join(["mention,kb_id,verdict", *rows]))
    linker = Linker.load(terms, corrections=reviewed)
    assert found(linker, "Tummy  trouble after poisoning with lead.") == [("Tummy  trouble", "4")]
    assert "3" not in {
        one.id for match in linker.find(["She had an epileptic fit."], nested=True)[0] for one in match.link
    }
    assert found(linker, "A basal cell carcinoma.") == [("basal cell carcinoma", "7")]


PIECES = st.sampled_from(
    [
        *"short broad thumbs and of the seizure cleft lip EARS low set VSD Ca 2 α 糖尿病 é's".split(),
        *" ,.:()+-/\n\0\ud800😀",
    ]
)


@given(st.lists(st.lists(st.tuples(PIECES, st.sampled_from(["", " ", " "])), max_size=25), max_size=4))
def test_matches_are_in_order_apart_and_the_same_in_any_batch(linker, parts):
    texts = ["".join(piece + gap for piece, gap in own) for own in parts]
    for text, matches, nested in zip(texts, linker.find(texts), linker.find(texts, nested=True), strict=True):
        bounds = [0, *(offset for one in matches for offset in one[:2]), len(text)]
        assert bounds == sorted(bounds) and all(one.link.id and one.start < one.end for one in nested)
        assert {one[:2] for one in matches} <= {one[:2] for one in nested}
        assert [(text[one.start : one.end], *one.link.ids) for one in matches] == found(linker, text)


def test_threads_share_a_finder_whose_word_table_overflows(terms, monkeypatch):
    monkeypatch.setattr("spacy_genbioel.finding.words._CAPACITY", 32)
    linker = Linker.load(terms, mode="lexical")
    texts = [f"{' '.join(map(str, range(start, start + start % 70)))}. She has constipation." for start in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: found(linker, text), texts)) == [[("constipation", "4")]] * len(texts)
