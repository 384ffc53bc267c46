"""The assertion in each format that has a place for it, and the formats that sum a document up."""

import csv
import json
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_genbioel import Candidate, Concept, InputError, Link, load_vocabulary, register_extensions
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.writing import check_output, write_documents

from ..helpers import write
from .helpers import read

PARENTS = {
    ("HP:0000118", "Phenotypic abnormality"): (),
    ("HP:1", "Seizure"): ("HP:0000118",),
    ("HP:2", "Focal seizure"): ("HP:1",),
    ("HP:3", "Fever"): ("HP:0000118",),
    ("HP:4", "Cough"): ("HP:0000118",),
    ("HP:5", "Ataxia"): ("HP:0000118",),
    ("HP:0012823", "Clinical modifier"): (),
    ("HP:6", "Severe"): ("HP:0012823",),
    ("MONDO:1", "Dravet syndrome"): (),
    ("CHEBI:1", "Aspirin"): (),
}
KB = load_vocabulary([Concept(key, (name,), parents=parents) for (key, name), parents in PARENTS.items()])


def linked(note, concept_id, assertion, score=0.9):
    link = Link((Candidate(concept_id, KB[concept_id].canonical_name, "", score),), (concept_id,))
    return replace(note, ids=link.ids, link=link, assertion=assertion)


def note_with(*findings, name="p1"):
    notes = [linked(Annotation(2 * place, 2 * place + 1, "X"), *one) for place, one in enumerate(findings)]
    return Document(name, "x " * len(notes), notes)


def marked(documents, assertion):
    return [
        replace(one, annotations=[linked(note, "HP:3", assertion) for note in one.annotations]) for one in documents
    ]


def test_every_format_with_a_place_for_it(tmp_path):
    document = note_with(("HP:3", "absent"), ("HP:4", "present"))
    for format in "table", "tsv", "jsonl", "bioc", "bioc-json", "brat", "spacy":
        assert not write_documents([document], format, tmp_path / format)
    assert [line.split()[-1] for line in (tmp_path / "table").read_text().splitlines()[2:]] == ["absent", "present"]
    rows = csv.DictReader((tmp_path / "tsv").read_text().splitlines(), delimiter="\t")
    assert [(row["assertion"], row["verdict"]) for row in rows] == [("absent", ""), ("present", "")]
    assert [span["assertion"] for span in json.loads((tmp_path / "jsonl").read_text())["spans"]] == [
        "absent",
        "present",
    ]
    assert '<infon key="assertion">absent</infon>' in (tmp_path / "bioc").read_text()
    assert '"assertion": "absent"' in (tmp_path / "bioc-json").read_text()
    assert [line for line in (tmp_path / "brat/p1.ann").read_text().split("\n") if "A1" in line or "A2" in line] == [
        "A1\tAssertion T1 absent"
    ]
    register_extensions()
    [doc] = DocBin().from_disk(tmp_path / "spacy").get_docs(spacy.blank("en").vocab)
    assert [ent._.assertion for ent in doc.ents] == ["absent", "present"]
    assert write_documents([document], "pubtator", tmp_path / "pubtator") == {"assertions other than present": 1}


def test_a_corpus_s_own_marks_stay(tmp_path):
    spans = [{"start": 0, "end": 1, "assertion": "historical", "negated": True}, {"start": 2, "end": 3}]
    path = write(tmp_path / "a.jsonl", json.dumps({"text": "x y", "spans": spans}))
    for assertion, second in ("absent", None), ("absent", None), ("family", "family"), ("absent", "absent"):
        write_documents(marked(read(path)[0], assertion), "jsonl", path)
        one, other = json.loads(path.read_text())["spans"]
        assert (one["assertion"], one["negated"], one["kb_assertion"]) == ("historical", True, assertion)
        assert (other["assertion"], other.get("kb_assertion")) == ("absent", second)


def test_brat_s_own_attributes_stay(tmp_path):
    own = "T1\tX 0 1\tx\nT2\tX 2 3\ty\nA1\tAssertion T1 Historical\nA2\tNegated T2\n"
    write(tmp_path / "a.txt", "x y")
    write_documents(marked(read(write(tmp_path / "a.ann", own))[0], "absent"), "brat", tmp_path / "once")
    write_documents(marked(read(tmp_path / "once")[0], "present"), "brat", tmp_path / "twice")
    once, twice = ((tmp_path / name / "a.ann").read_text() for name in ("once", "twice"))
    assert once.startswith(own) and "A3\tKbAssertion T1 absent\n" in once and "A4\tAssertion T2 absent\n" in once
    assert twice == once.replace("T1 absent", "T1 present") + "A5\tKbAssertion T2 present\n"


@pytest.mark.parametrize("format, name", [("bioc", "a.xml"), ("spacy", "a.spacy")])
def test_infons_and_extensions_stay(tmp_path, format, name):
    write_documents([note_with(("HP:3", "possible"))], format, path := tmp_path / name)
    write_documents(marked(read(path)[0], "absent"), format, path)
    [document] = read(path)[0]
    own = document.original
    marks = own.notes[0]["infons"] if format == "bioc" else {key[1]: value for key, value in own.doc.user_data.items()}
    assert (marks["assertion"], marks["kb_assertion"]) == ("possible", "absent")


def test_concepts(tmp_path):
    document = note_with(("HP:3", "absent", 0.6), ("HP:3", "present"), ("HP:3", "absent", 0.8), name="=p1")
    document.annotations += [Annotation(5, 6, ids=("HP:4", "X:9"), assertion="family"), Annotation(5, 6)]
    assert not write_documents([document, note_with()], "concepts", tmp_path / "out.csv", kb=KB)
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "document,kb_id,name,assertion,count,score",
        "'=p1,HP:3,Fever,absent,2,0.80",
        "'=p1,HP:3,Fever,present,1,0.90",
        "'=p1,HP:4,Cough,family,1,",
        "'=p1,X:9,,family,1,",
    ]


def parsed(text, kind="Phenopacket"):
    """By the schema's makers, whose parser refuses an unknown field or a wrong type."""
    schema = pytest.importorskip("phenopackets")
    from google.protobuf.json_format import Parse

    message = Parse(text, getattr(schema, kind)())
    meta = message.meta_data  # the schema's documentation requires these
    assert message.id and meta.created.seconds and meta.created_by and meta.phenopacket_schema_version == "2.0"
    assert meta.resources and all(len(resource.ListFields()) == 6 for resource in meta.resources)
    return message


def test_a_phenopacket_has_the_patients_own_findings(tmp_path):
    document = note_with(
        *[("HP:1", "absent"), ("HP:2", "present"), ("HP:3", "absent"), ("HP:3", "family"), ("HP:4", "absent")],
        *[
            ("HP:4", "present"),
            ("HP:5", "possible"),
            ("HP:6", "present"),
            ("MONDO:1", "absent"),
            ("CHEBI:1", "present"),
        ],
    )
    assert write_documents([document], "phenopacket", tmp_path / "p.json", kb=KB) == {
        "absent concepts that are also present": 2,
        "relatives' concepts": 1,
        "concepts that are only possible": 1,
        "concepts that are neither phenotypes nor diseases": 2,
    }
    packet = parsed((tmp_path / "p.json").read_text())
    assert [(one.type.id, one.type.label, one.excluded) for one in packet.phenotypic_features] == [
        ("HP:2", "Focal seizure", False),
        ("HP:3", "Fever", True),
        ("HP:4", "Cough", False),
    ]
    assert [(one.term.id, one.excluded) for one in packet.diseases] == [("MONDO:1", True)]
    assert [one.namespace_prefix for one in packet.meta_data.resources] == ["HP", "MONDO"] and packet.subject.id == "p1"


def test_phenopackets_of_several_documents(tmp_path):
    documents, names = [note_with(("HP:3", "present")), note_with(), note_with(name="../p")], ["p1", "p1-2", "../p"]
    for name in "all.json", "all.jsonl", "folder":
        check_output("phenopacket", tmp_path / name, [])
        write_documents(documents, "phenopacket", tmp_path / name, kb=KB)
    assert [one.id for one in parsed((tmp_path / "all.json").read_text(), "Cohort").members] == names
    assert [parsed(line).id for line in (tmp_path / "all.jsonl").read_text().splitlines()] == names
    assert {parsed(path.read_text()).id for path in (tmp_path / "folder").iterdir()} == set(names)
    with pytest.raises(InputError, match="choose a new or empty folder"):
        check_output("phenopacket", tmp_path / "folder", [])


def test_a_phenopacket_needs_phenotypes(tmp_path, kb_file):
    with pytest.raises(InputError, match="needs a vocabulary of phenotypes or diseases"):
        write_documents([note_with()], "phenopacket", tmp_path / "p.json", kb=load_vocabulary(kb_file))
    assert not any(tmp_path.iterdir())
