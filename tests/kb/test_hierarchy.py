"""Parents, cross-references and the names' kinds: through compiling, combining, filtering and the commands."""

import json
import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import Concept, InputError, load_vocabulary
from spacy_genbioel.kb.building import build_vocabulary
from spacy_genbioel.kb.concept import KINDS
from spacy_genbioel.kb.hierarchy import Hierarchy
from spacy_genbioel.kb.merge import enrich, merge
from spacy_genbioel.kb.select import keep_one_name, own_names, unshare_names

from ..helpers import genbioel, write

STONE = Concept(
    "stone",
    ("Kidney stone", "Nephrolith", "KS", "Gravel"),
    types=("disease",),
    parents=("kidney",),
    xrefs=("UMLS:C1", "ICD10:N20", "UMLS:C2"),
    kinds=("preferred", "exact", "abbreviation", "related"),
    name_sources=("", "", "", "folk"),
)
CONCEPTS = [
    Concept("all", ("Everything",), types=("group",)),
    Concept("ill", ("Disease",), types=("disease",), parents=("all",)),
    Concept("kidney", ("Kidney disorders",), ("renal",), ("group",), parents=("ill",)),
    STONE,
    Concept("drug", ("Drug",), types=("drug",), parents=("all",)),
]


@pytest.fixture
def folder(tmp_path):
    load_vocabulary(CONCEPTS).save(tmp_path / "kb")
    return tmp_path / "kb"


def test_everything_survives_saving(folder):
    kb = load_vocabulary(folder)
    assert list(kb) == CONCEPTS
    assert kb.facts["xref_sources"] == {"UMLS": 2, "ICD10": 1}
    assert [KINDS[kind] for kind in kb.synonym_kinds[3:7]] == list(STONE.kinds)
    assert [kb.name_sources[source] for source in kb.synonym_sources[3:7]] == list(STONE.name_sources)
    assert kb.ancestors("stone") == {"kidney", "ill", "all"} and kb.descendants("renal") == {"stone"}
    with pytest.raises(KeyError):
        kb.ancestors("none")


def test_parents_resolve_by_any_id_and_those_outside_are_counted():
    child = Concept("c", ("c",), parents=("OMIM:1", "old", "MESH:new", "gone", "c"))
    others = [Concept("MESH:1", ("a",)), Concept("OMIM:1", ("b",)), Concept("new", ("n",), ("old",))]
    kb = load_vocabulary([child, *others])
    assert kb["c"].parents == ("OMIM:1", "new") and kb.facts["unknown_parents"] == 1


def above(parents, start):
    found, waiting = set(), [start]
    while waiting:
        waiting += (new := set(parents[waiting.pop()]) - found)
        found |= new
    return found - {start}


@given(st.lists(st.tuples(st.lists(st.sampled_from("01234567"), max_size=3), st.booleans()), min_size=8, max_size=8))
def test_any_graph_keeps_its_ancestry_through_a_filter(nodes):
    parents = {str(number): own for number, (own, _) in enumerate(nodes)}
    kept = {"0"} | {str(number) for number, (_, is_kept) in enumerate(nodes) if is_kept}
    whole = load_vocabulary(
        Concept(one, (one,), types=("in" if one in kept else "out",), parents=tuple(own))
        for one, own in parents.items()
    )
    for kb, ids in ((whole, set(parents)), (load_vocabulary(whole, ["in"]), kept)):
        for one in ids:
            assert kb.ancestors(one) == above(parents, one) & ids
            assert kb.descendants(one) == {other for other in ids if one in above(parents, other)}


def test_a_chain_of_a_million():
    rows = np.arange(1_000_000)
    hierarchy = Hierarchy.of(rows, np.roll(rows, 1), len(rows))
    assert len(hierarchy.ancestors(5)) == len(rows) - 1 and len(hierarchy.under(5)) == len(rows)


def test_under(folder):
    assert [one.id for one in load_vocabulary(folder, under=["renal", "drug"])] == ["kidney", "stone", "drug"]
    both = load_vocabulary(folder, ["disease"], ["all"])
    assert list(both) == [replace(CONCEPTS[1], parents=()), replace(STONE, parents=("ill",))]


@pytest.mark.parametrize("settings", [{"under": ["stone"]}, {"types": ["disease"], "under": ["kidney"]}])
def test_a_restricted_vocabulary_loads_again_without_a_cache(folder, tmp_path, monkeypatch, settings):
    load_vocabulary(folder, **settings).save(tmp_path / "part")
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    assert [one.id for one in load_vocabulary(tmp_path / "part", **settings)] == ["stone"]
    assert not (tmp_path / "cache").exists()


def test_under_says_what_is_wrong(folder, kb_file):
    with pytest.raises(InputError, match="under: .*no concept liver"):
        load_vocabulary(folder, under=["ill", "liver"])
    with pytest.raises(InputError, match="under: .*no hierarchy"):
        load_vocabulary(kb_file, under=["MI"])
    with pytest.raises(InputError, match="no concept under ill has the type drug"):
        load_vocabulary(folder, ["drug"], ["ill"])


def test_kinds_and_sources_follow_replaced_names():
    changed = replace(STONE, names=("Nephrolith", "Gravel", "New", "KS"))
    assert changed.kinds == ("preferred", "related", "exact", "abbreviation")
    assert changed.name_sources == ("", "folk", "", "")
    assert replace(STONE, names=("KS",), kinds=("broad",)).kinds == ("broad",)
    assert replace(Concept("1", ("a", "b")), names=("b", "c", "d")) == Concept("1", ("b", "c", "d"))
    assert Concept(**asdict(STONE)) == pickle.loads(pickle.dumps(STONE)) == STONE
    for wrong in ({"kinds": ("exact",)}, {"kinds": ("exact", "odd")}, {"name_sources": ("x",)}):
        with pytest.raises(ValueError, match="each name needs"):
            Concept("1", ("a", "b"), **wrong)


def test_thinning_keeps_labels():
    assert keep_one_name([STONE], "shortest")[0].labels() == {"KS": ("abbreviation", "")}
    assert unshare_names([STONE, Concept("x", ("nephrolith",))])[0].kinds == ("preferred", "abbreviation", "related")
    assert next(own_names([STONE])).names == STONE.names[:3]


def test_merging_joins_hierarchies_and_leaves_one_preferred_name():
    second = [
        Concept("B1", ("Renal calculus", "KS"), ("stone",), parents=("B0",), xrefs=("X:1",)),
        Concept("B0", ("Calculus",)),
        Concept("B2", ("Staghorn",), parents=("B1",)),
    ]
    kb = load_vocabulary(merge([CONCEPTS, second]))
    assert kb["stone"].labels() == STONE.labels() | {"Renal calculus": ("exact", "")}
    assert kb["stone"].parents == ("kidney", "B0") and kb["stone"].xrefs[-1] == "X:1"
    assert kb["B2"].parents == ("stone",)
    rows = [Concept("1", ("alias",), kinds=("related",)), Concept("1", ("name",))]
    assert merge([rows]) == [Concept("1", ("name", "alias"), kinds=("preferred", "related"))]


def test_borrowed_names_carry_their_source(tmp_path, folder):
    record = {"concept_id": "stone", "canonical_name": "Calculus", "aliases": ["KS"], "parents": ["drug"]}
    extra = write(tmp_path / "extra.jsonl", json.dumps(record))
    kb = build_vocabulary([folder], extras=[extra], mentions=[Concept("stone", (), mentions=(("stones", 2),))])
    assert kb["stone"].labels() == STONE.labels() | {
        "Calculus": ("exact", "extra.jsonl"),
        "stones": ("exact", "corpus"),
    }
    assert kb["stone"].parents == ("kidney",)
    assert enrich([STONE], [Concept("stone", ("Rock",))], "")[0].labels()["Rock"] == ("exact", "")


def test_info_shows_the_top_branches(folder):
    branches = json.loads(genbioel("kb", "info", folder, "--json").stdout)["top_branches"]
    assert [(one["id"], one["concepts"]) for one in branches] == [("all", 5), ("ill", 3), ("drug", 1)]
    lines = [" ".join(line.split()) for line in genbioel("kb", "info", folder).stdout.splitlines()]
    assert {"branch ill Disease (3)", "cross-references UMLS (2), ICD10 (1)", "borrowed names folk (1)"} <= set(lines)


def test_show(folder, tmp_path):
    lines = [" ".join(line.split()) for line in genbioel("kb", "show", "stone", "--kb", folder).stdout.splitlines()]
    assert lines[4:] == [
        "abbreviation KS",
        "related Gravel [from folk]",
        "parent kidney Kidney disorders",
        "children 0",
        "cross-references UMLS:C1, ICD10:N20, UMLS:C2",
    ]
    shown = json.loads(genbioel("kb", "show", "renal", "--kb", folder, "--json").stdout)
    assert (shown["id"], shown["children"], shown["parents"]) == ("kidney", 1, [{"id": "ill", "name": "Disease"}])
    with pytest.raises(InputError, match="no concept 'liver'"):
        genbioel("kb", "show", "liver", "--kb", folder)
    load_vocabulary({"1": "red\x9b31m\u202e"}).save(tmp_path / "odd")
    assert not set("\x9b\u202e") & set(genbioel("kb", "show", "1", "--kb", tmp_path / "odd").stdout)
