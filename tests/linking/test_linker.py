import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import Concept, InputError, Linker, Mention
from spacy_genbioel.mentions.abbreviations import find_abbreviations

NAMES = {
    "sjogren": "Sjögren's syndrome", "tnf": "TNF alpha", "aspirin": "Aspirin", "t2": "diabetes type 2",
    "cd4+": "CD4+", "cd4-": "CD4-", "cd4": "CD4", "speed": "m/s", "ms": "MS", "zh": "心肌梗死",
    "ru": "Инфаркт миокарда",
}  # fmt: skip


@pytest.fixture(scope="module")
def linker(tiny_model, kb_file):
    return Linker.load(kb_file, tiny_model, precision="fp32")


def link_all(linker, text, pattern):
    return [
        link.id
        for link in linker.link_spans(text, [(*match.span(), "DISEASE") for match in re.finditer(pattern, text)])
    ]


def test_spelling_variants_meet_and_signs_keep_names_apart(tiny_model):
    variants = {
        "Sjogren syndrome": "sjogren", "SJÖGREN’S\nSYNDROME": "sjogren", "TNF-α": "tnf", "Aspirin®": "aspirin",
        "Diabetes,\u00a0type II": "t2", "CD4−": "cd4-", "инфаркт миокарда": "ru",
    } | {name: key for key, name in NAMES.items()}  # fmt: skip
    assert [link.id for link in Linker.load(NAMES, tiny_model).link(variants)] == list(variants.values())


def test_each_document_has_its_own_abbreviations(linker):
    assert link_all(linker, "Diabetes mellitus (DM) is common. DM is costly.", "DM") == ["DM", "DM"]
    assert link_all(linker, "Dermatomyositis (DM) is rare. DM is costly.", "DM") == ["DERM", "DERM"]
    assert link_all(linker, "A heart attack (AMI1) struck. AMI1 recurs.", "heart attack|AMI1") == ["MI"] * 3


@pytest.mark.parametrize(
    "text, short, long",
    [
        ("Patients with ataxia-telangiectasia (A-T) fall.", "A-T", "ataxia-telangiectasia"),
        ("In myotonic dystrophy (DM; n = 4) we saw", "DM", "myotonic dystrophy"),
        ("An adverse effect of amphotericin B (AmB).", "AmB", "amphotericin B"),
        ("We studied CF (cystic fibrosis).", "CF", "cystic fibrosis"),
        ("Urinary tract infections (UTIs) recur.", "UTI", "Urinary tract infections"),
        ("Users of combined oral contraceptives (COCs).", "COCs", "combined oral contraceptives"),
        ("Pain fell (p < 0.05) in all (n = 3).", "p < 0.05", None),
    ],
)
def test_abbreviation_definitions(text, short, long):
    assert find_abbreviations(text).first.get(short) == long


def test_a_composite_reports_each_concept(linker):
    [link] = linker.link(["breast and ovarian cancer"])
    assert (link.id, link.ids) == ("BC", ("BC", "OC"))


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_types_filter_before_the_cut(tiny_model, mode):
    concepts = [Concept(f"D{n}", (f"fever {n}",), types=("disease",)) for n in range(80)]
    linker = Linker.load(
        [*concepts, Concept("X", ("aspirin",), types=("drug",))], tiny_model, types=["drug"], mode=mode
    )
    assert [one.id for one in linker.link(["fever"])[0]] == ["X"]


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_one_concept_and_overlong_input(tiny_model, mode):
    linker = Linker.load({"only": ["fever", "pyrexia", "word " * 1500]}, tiny_model, mode=mode)
    links = linker.link(["hot", "word " * 1500, "x " * 400, "", "fever"])
    assert [[one.id for one in link] for link in links] == [["only"], [], ["only"], [], ["only"]]


@given(st.lists(st.text(max_size=20), max_size=5))
def test_any_text_gives_the_same_ids_alone_and_in_a_batch(linker, texts):
    together = linker.link(texts[::-1])[::-1]
    assert [link.ids for link in together] == [linker.link([text])[0].ids for text in texts]
    assert all(len({one.id for one in link}) == len(link) for link in together)


def test_ties_go_to_the_earlier_concept(tiny_model):
    for mode in ("hybrid", "generative"):
        assert Linker.load({"b": "twin", "a": "twin"}, tiny_model, mode=mode).link(["twin"])[0].id == "b"


def test_a_model_without_a_ranker_is_uncalibrated_and_always_links(linker):
    assert (linker.calibrated, linker.threshold) == (False, 0)
    assert linker.link([Mention("zzz")])[0].id


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"treshold": 1}, "treshold"),
        ({"mode": "fast"}, "mode"),
        ({"k": 0}, "k"),
        ({"types": ["T9"]}, "T9"),
        ({"device": "cuda:99"}, "cuda:99"),
    ],
)
def test_bad_settings_are_named(tiny_model, kb_file, settings, message):
    with pytest.raises(InputError, match=message):
        Linker.load(kb_file, tiny_model, **settings)
