import gzip
import json

import pytest
from openpyxl import Workbook

from spacy_genbioel import Concept, InputError, load_vocabulary
from spacy_genbioel.kb import ReadOptions
from spacy_genbioel.kb.building import build_vocabulary

from ..helpers import write

OBO = r"""format-version: 1.2
default-namespace: signs

[Term]
id: X:1
name: Big head ! a comment
alt_id: X:9
def: "A \"large\" head." [PMID:1]
synonym: "Macrocephaly" EXACT []

[Term]
id: X:2
name: obsolete Large skull
is_obsolete: true
replaced_by: X:1

[Typedef]
id: part_of
name: part of
"""
IRI = "http://purl.obolibrary.org/obo/"
GRAPH = {
    "id": IRI + "x.json",
    "meta": {"basicPropertyValues": [{"pred": "#default-namespace", "val": "signs"}]},
    "nodes": [
        {
            "id": IRI + "X_1",
            "lbl": "Big head",
            "meta": {
                "definition": {"val": 'A "large" head.'},
                "synonyms": [{"val": "Macrocephaly", "pred": "hasExactSynonym"}],
                "basicPropertyValues": [{"pred": "#hasAlternativeId", "val": "X:9"}],
            },
        },
        {
            "id": IRI + "X_2",
            "lbl": "gone",
            "meta": {
                "deprecated": True,
                "basicPropertyValues": [{"pred": IRI + "IAO_0100001", "val": "X:1"}],
            },
        },
        {"id": IRI + "X_3", "lbl": "part of", "type": "PROPERTY"},
    ],
}


@pytest.mark.parametrize(
    "name, text",
    [
        ("x.obo", OBO),
        ("x.OBO", "\ufeff" + OBO.replace("\n", "\r\n")),
        ("x.json", json.dumps({"graphs": [GRAPH]})),
    ],
)
def test_ontologies(tmp_path, name, text):
    expected = Concept("X:1", ("Big head", "Macrocephaly"), ("X:9", "X:2"), ("signs",), 'A "large" head.')
    assert list(load_vocabulary(write(tmp_path / name, text))) == [expected]


EXPECTED = [
    Concept("007", ("Fever", "Pyrexia", "t(9;22) fever")),
    Concept("NA", ("Cough, dry",)),
    Concept("1E5", ("Rash",)),
]
RECORDS = [{"concept_id": one.id, "canonical_name": one.names[0], "aliases": one.names[1:]} for one in EXPECTED]


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.txt", "007||Fever|Pyrexia\n\n007||t(9;22) fever\nNA || Cough, dry\n1E5||Rash"),
        ("a.csv", 'id, synonyms\n007, Fever|Pyrexia|t(9;22) fever\nNA, "Cough, dry"\n1E5, Rash'),
        ("a.json", json.dumps(RECORDS)),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.csv", 'id,name,synonyms\n007,Fever,Pyrexia; t(9;22) fever\nNA,"Cough, dry",\n1E5,Rash'),
        (
            "a.csv",
            'Our terms;;\r\n\r\n Code ;TERM;Status\r\n007;Fever;\r\n007;Pyrexia;\r\n;;\r\n007;"t(9;22) fever";\r\n'
            "NA;Cough, dry;active\r\n1E5;Rash;\r\n8;Old;retired\r\n",
        ),
        (
            "a.tsv",
            "\ufeffSynonym 1\tPreferred Label\tConcept ID\tSynonym 2\n"
            "Pyrexia\tFever\t007\tt(9;22) fever\n\tCough, dry\tNA\n\tRash\t1E5\n",
        ),
    ],
)
def test_every_form_gives_the_same_concepts(tmp_path, name, text):
    assert list(load_vocabulary(write(tmp_path / name, text))) == EXPECTED
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert list(load_vocabulary(tmp_path / f"{name}.gz")) == EXPECTED


def test_python_objects():
    for source in (EXPECTED, RECORDS, {concept.id: concept.names for concept in EXPECTED}):
        assert list(load_vocabulary(source)) == EXPECTED


def test_workbook(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["Terms"],
        [],
        ["ID", "Name", "Aliases"],
        [7, "Fever", "Pyrexia\nt(9;22) fever"],
        ["NA", "Cough, dry"],
        ["1E5", "Rash"],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert list(load_vocabulary(tmp_path / "a.xlsx")) == EXPECTED


@pytest.mark.parametrize("header, columns", [("Nr,Wort\n", ("nr", "wort")), ("", ("1", "2"))])
def test_named_columns(tmp_path, header, columns):
    options = ReadOptions(id_column=columns[0], name_column=columns[1])
    kb = build_vocabulary([write(tmp_path / "a.csv", header + "1,Fieber\n2,Husten\n")], options)
    assert [concept.names for concept in kb] == [("Fieber",), ("Husten",)]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.txt", b"1||a\nno separator\n", "line 2: expected ids"),
        ("a.txt", "1||a\n2||Sjögren\n".encode("latin-1"), "line 2: this is not UTF-8"),
        ("a.csv", "id,name\n1,a\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.csv", b"id,name\n1,Cough, dry\n", "line 2: has 3 cells"),
        ("a.csv", b'id,name\n1,"open\n2,b\n', "line 2: a quoted cell"),
        ("a.csv", b"id,name\n,orphan\n", "line 2: the row has no id"),
        ("a.csv", b"id,name\n3.38401E+15,a\n", "line 2: a spreadsheet rounded"),
        ("a.csv", b"foo,bar\n1,a\n", "--id-column"),
        ("a.csv", b"id,name\n", "has no concepts"),
        ("a.jsonl", b'{"concept_id": "1", "canonical_name": "a"}\n{oops', "line 2: invalid JSON"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.obo", b"[Term]\nid: 1\nsynonym: bare\n", "line 3"),
        ("a.obo.gz", gzip.compress(OBO.encode())[:-20], "cannot be read"),
        ("a.xml", b"<a>\n<b></a>", "line 2: invalid XML"),
        ("a.xlsx", b"text", "not an xlsx"),
        ("a.owl", b"", "unknown vocabulary format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named_with_their_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_vocabulary(tmp_path / name)


@pytest.fixture
def umls(tmp_path):
    def atom(cui, name, source="MSH", language="ENG", preferred=False, suppress="N"):
        status = "P|L1|PF|S1|Y" if preferred else "S|L1|VO|S1|N"
        return f"{cui}|{language}|{status}|A1||||{source}|PT|D{cui[1:]}|{name}|0|{suppress}||\n"

    atoms = [
        atom("C1", "Heart attack", "CHV"),
        atom("C1", "Infarto", "MSHSPA", "SPA", preferred=True),
        atom("C1", "Myocardial Infarction", preferred=True),
        atom("C1", "MI NOS", suppress="O"),
        atom("C2", "Tuesday"),
    ]
    write(tmp_path / "MRCONSO.RRF", "".join(atoms))
    write(
        tmp_path / "MRSTY.RRF",
        "C1|T047|B2.2.1.2.1|Disease or Syndrome|AT1||\nC2|T079|A2.1.1|Temporal Concept|AT2||\n",
    )
    write(tmp_path / "MRDEF.RRF", "C1|A1|AT3||MSH|Death of heart muscle.|N||\n")
    return tmp_path


def test_umls(umls):
    concept = load_vocabulary(umls)["C1"]
    assert concept.canonical_name == "Myocardial Infarction"
    assert set(concept.names) == {"Myocardial Infarction", "Heart attack", "Infarto"}
    assert (concept.types, concept.definition) == (("T047",), "Death of heart muscle.")
    assert load_vocabulary(umls / "MRCONSO.RRF")["C1"] == concept


@pytest.mark.parametrize(
    "options, names",
    [
        (ReadOptions(languages=("spa",)), ["Infarto"]),
        (ReadOptions(sources=("CHV",)), ["Heart attack"]),
        (ReadOptions(semantic_types=("T079",)), ["Tuesday"]),
        (ReadOptions(semantic_types=("st21pv",)), ["Myocardial Infarction"]),
    ],
)
def test_umls_filters(umls, options, names):
    assert list(build_vocabulary([umls], options).synonyms) == names


def test_umls_enriches_mesh_by_source_code(umls):
    mesh = write(umls / "mesh.txt", "D1||Infarct")
    [concept] = build_vocabulary([mesh], ReadOptions(codes_of="MSH"), [umls])
    assert (concept.id, concept.canonical_name, concept.alt_ids) == ("D1", "Infarct", ())
    assert "Heart attack" in concept.names and concept.definition


def test_snomed_keeps_the_latest_active_rows_of_active_concepts(tmp_path):
    rows = [
        "id effectiveTime active moduleId conceptId languageCode typeId term caseSignificanceId",
        '1 2002 1 m 100 en 900000000000013009 "Flu"_bug c',
        "2 2002 1 m 100 en 900000000000003001 Influenza_(disorder) c",
        "3 2009 0 m 100 en 900000000000013009 Grippe c",
        "3 2002 1 m 100 en 900000000000013009 Grippe c",
        "4 2002 1 m 200 en 900000000000013009 Retired c",
    ]
    path = write(tmp_path / "sct2_Description_Full.txt", "\r\n".join(rows).replace(" ", "\t").replace("_", " "))
    write(tmp_path / "sct2_Concept_Full.txt", "id\teffectiveTime\tactive\n100\t2002\t1\n200\t2002\t0\n")
    assert list(load_vocabulary(path)) == [Concept("100", ("Influenza", '"Flu" bug'), types=("disorder",))]


def test_mesh_xml(tmp_path):
    xml = """<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D1</DescriptorUI>
    <DescriptorName><String>Fever</String></DescriptorName><TreeNumberList><TreeNumber>C23.8</TreeNumber></TreeNumberList>
    <SeeRelatedList><DescriptorUI>D2</DescriptorUI><DescriptorName><String>Other</String></DescriptorName></SeeRelatedList>
    <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>Too hot.
    </ScopeNote><TermList><Term><String>Pyrexia</String></Term></TermList></Concept></ConceptList>
    </DescriptorRecord></DescriptorRecordSet>"""
    assert list(load_vocabulary(write(tmp_path / "desc.xml", xml))) == [
        Concept("D1", ("Fever", "Pyrexia"), (), ("C",), "Too hot.")
    ]


def test_sources_merge_by_id_and_alternate_id(tmp_path):
    header = "subject_id\tsource_value\tpredicate_id\ttranslation_value\n"
    spanish = write(tmp_path / "es.tsv", header + "X:9\tBig head\trdfs:label\tCabezón\nX:1\tA\tIAO:0000115\tUna\n")
    kb = build_vocabulary(
        [
            write(tmp_path / "x.obo", OBO),
            spanish,
            write(tmp_path / "more.txt", "Y:1|X:1||Megacephaly\nY:2||New"),
        ]
    )
    assert [concept.id for concept in kb] == ["X:1", "Y:2"]
    assert kb["Y:1"].names == ("Big head", "Macrocephaly", "Cabezón", "Megacephaly")
