import json

import pytest

from spacy_genbioel import InputError, load_vocabulary

from ..helpers import write
from .reading import kinds, read

OBO = """format-version: 1.4
idspace: lab http://example.org/lab/
synonymtypedef: OMO:0003000 "abbreviation"
synonymtypedef: short "an acronym"
synonymtypedef: strict "always exact" EXACT

[Term]
id: lab:LAB_1
name: renal sign
synonym: "kidney sign" EXACT []
synonym: "RS" EXACT OMO:0003000 []
synonym: "KS" RELATED short [PMID:1]
synonym: "sign" BROAD []
synonym: "left renal sign" NARROW []
synonym: "nephric sign" strict []
synonym: "kidney trouble" []
xref: UMLS:C1 "a description"
xref: KEGG COMPOUND:C2 ! a comment
is_a: OTHER:7 {source="x"} ! finding
is_a: OTHER:8 {gci_relation="part_of", gci_filler="NCBITaxon:1"}
relationship: part_of OTHER:9

[Term]
id: OTHER:7
name: finding
is_a: owl:Thing

[Term]
id: lab:LAB_2
name: obsolete sign
is_obsolete: true
replaced_by: http://example.org/lab/LAB_1
"""
LAB, PURL = "http://example.org/lab/", "http://purl.obolibrary.org/obo/"
GRAPH = {
    "id": LAB + "lab.owl",
    "nodes": [
        {
            "id": LAB + "LAB_1",
            "lbl": "renal sign",
            "type": "CLASS",
            "meta": {
                "synonyms": [
                    {"pred": "hasExactSynonym", "val": "kidney sign"},
                    {"pred": "hasExactSynonym", "val": "RS", "synonymType": PURL + "OMO_0003000"},
                    {"pred": "hasRelatedSynonym", "val": "KS", "synonymType": PURL + "lab#short"},
                    {"pred": "hasBroadSynonym", "val": "sign"},
                    {"pred": "hasNarrowSynonym", "val": "left renal sign"},
                    {"pred": "hasExactSynonym", "val": "nephric sign"},
                    {"pred": "hasRelatedSynonym", "val": "kidney trouble"},
                ],
                "xrefs": [{"val": "UMLS:C1"}, {"val": "KEGG COMPOUND:C2"}],
            },
        },
        {"id": PURL + "OTHER_7", "lbl": "finding", "type": "Class"},
        {
            "id": LAB + "LAB_2",
            "type": "CLASS",
            "meta": {"deprecated": True, "basicPropertyValues": [{"pred": PURL + "IAO_0100001", "val": LAB + "LAB_1"}]},
        },
        {"id": PURL + "lab#short", "lbl": "an acronym", "type": "PROPERTY"},
        {"id": PURL + "BFO_50", "lbl": "part of"},
    ],
    "edges": [
        {"sub": LAB + "LAB_1", "pred": "is_a", "obj": PURL + "OTHER_7"},
        {"sub": LAB + "LAB_1", "pred": PURL + "BFO_50", "obj": PURL + "OTHER_9"},
    ],
}


def terms(tmp_path, *stanzas):
    return write(tmp_path / "a.obo", "".join("[Term]\n" + stanza.replace("; ", "\n") + "\n\n" for stanza in stanzas))


def test_both_formats_give_the_same_concepts(tmp_path, capsys):
    concepts = read(write(tmp_path / "a.obo", OBO))
    assert "a.obo: left out obsolete terms: 1" in capsys.readouterr().err
    assert read(write(tmp_path / "a.json", json.dumps({"graphs": [GRAPH]}))) == concepts
    sign, finding = concepts.values()
    assert (sign.id, sign.alt_ids, sign.parents, finding.parents) == ("LAB:1", ("LAB:2",), ("OTHER:7",), ())
    assert sign.xrefs == ("UMLS:C1", "KEGG COMPOUND:C2")
    assert sign.kinds == ("preferred", "exact", "abbreviation", "abbreviation", "broad", "narrow", "exact", "related")


def test_a_formula_is_a_name_and_a_mass_is_not(tmp_path):
    data = {"CO": "FORMULA", "0": "CHARGE", "28.01": "MASS", "27.99": "MONOISOTOPIC_MASS", "[C-]#[O+]": "SMILES"}
    data |= {"InChI=1S/CO/c1-2": "InChI", "UGFAIRIUMAVXCW": "InChIKey", ".": "FORMULA"}
    synonyms = "; ".join(f'synonym: "{text}" RELATED {kind} [X]' for text, kind in data.items())
    properties = 'property_value: http://x.org/chebi/formula "CO" xsd:string; property_value: http://x.org/mass "28"'
    concepts = read(terms(tmp_path, f"id: C:1; name: fumes; {synonyms}", f"id: C:2; name: fumes; {properties}"))
    assert list(map(kinds, concepts.values())) == [{"fumes": "preferred", "CO": "related"}] * 2


def test_replacements_chain_and_cycles_end(tmp_path):
    steps = {"1": "2", "2": "3", "3": "9", "4": "5", "5": "4", "6": "6", "7": "8", "0": "1"}
    gone = [f"id: T:{old}; name: old; is_obsolete: true; replaced_by: T:{new}" for old, new in steps.items()]
    split = "id: T:10; is_obsolete: true; replaced_by: T:9; replaced_by: T:11"
    [concept] = read(terms(tmp_path, *gone, split, "id: T:9; name: new; alt_id: T:8")).values()
    assert sorted(concept.alt_ids) == ["T:0", "T:1", "T:2", "T:3", "T:7", "T:8"]


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ("xref: MESH:D1", "xref: MESH:D2; xref: UMLS:C1", [("MESH:D1",), ("MESH:D2",)]),
        ('xref: MESH:D1 {source="MONDO:relatedTo"}', "xref: MESH:D2 ! a related idea", [(), ("MESH:D2",)]),
        ("xref: MESH:D1", "xref: MESH:D1", [(), ()]),
        ('xref: MESH:D1 {source="MONDO:equivalentTo"}', "xref: MESH:D1", [("MESH:D1",), ()]),
        ("xref: MESH:D1; property_value: skos:broadMatch http://x.org/mesh/D1", "", [(), ()]),
        (
            "xref: MESH:D1; xref: MESH:D3; property_value: skos:exactMatch mesh:D1; "
            "property_value: skos:exactMatch mesh:D3",
            'xref: MESH:D2 {source="DOID:1"}',
            [("MESH:D1", "MESH:D3"), ()],
        ),
    ],
)
def test_only_equivalent_codes_become_alternate_ids(tmp_path, first, second, expected):
    concepts = read(terms(tmp_path, f"id: T:1; name: a; {first}", f"id: T:2; name: b; {second}"), codes_of="MESH")
    assert [concept.alt_ids for concept in concepts.values()] == expected
    assert "MESH:D1" in concepts["T:1"].xrefs


def test_records_keep_parents_kinds_and_sources(tmp_path):
    record = {
        "concept_id": 1,
        "canonical_name": "a",
        "aliases": ["b", " ", "C"],
        "alias_kinds": ["broad", "exact", "abbreviation"],
        "alias_sources": ["", "X", "Y"],
        "parents": [2],
        "xrefs": "UMLS:C1",
    }
    lines = f'{json.dumps(record)}\n{{"concept_id": "2", "canonical_name": "top"}}\n'
    for name in ("a.jsonl", "a.json"):
        concept = load_vocabulary(write(tmp_path / name, lines))["1"]
        assert kinds(concept) == {"a": "preferred", "b": "broad", "C": "abbreviation"}
        assert (concept.name_sources, concept.parents, concept.xrefs) == (("", "", "Y"), ("2",), ("UMLS:C1",))


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("a.jsonl", '{"concept_id": 1, "aliases": ["a"], "alias_kinds": ["odd"]}', "line 1: alias_kinds may hold"),
        ("a.jsonl", '{"concept_id": 1, "aliases": ["a"], "alias_sources": ["x", "y"]}', "one entry for each"),
        ("a.jsonl", r'{"concept_id": 1, "canonical_name": "a\ud83d"}', "line 1: holds half of a surrogate"),
        ("a.json", r'{"1": ["a", "\uDE00"]}', "record 1: holds half of a surrogate"),
        ("a.json", r'{"graphs": [{"nodes": [{"id": "X:1", "lbl": "\ud83d"}]}]}', "half of a surrogate"),
        ("a.json", '{"graphs": [{"nodes": [{"id": "X:1", "lbl": 7}]}]}', "not OBO Graph JSON"),
        ("a.obo", "[Term]\nid: X:1\nname: a\nid: X:2\nname: b\n", "line 4: a .Term. needs one id"),
    ],
)
def test_bad_records_are_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_vocabulary(write(tmp_path / name, text))


def test_an_escaped_pair_is_one_character(tmp_path):
    assert read(write(tmp_path / "a.jsonl", json.dumps({"concept_id": 1, "aliases": "😀"})))["1"].names == ("😀",)
