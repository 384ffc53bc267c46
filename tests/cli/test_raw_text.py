"""From raw text to concepts and their assertion, with the shipped model and a small ontology."""

import csv
import json
import sys

import pytest
import spacy

import spacy_genbioel
from spacy_genbioel import InputError

from ..helpers import genbioel, run_python, write

NAMES = ["Seizure", "Focal seizure", "Constipation", "Hypotonia", "Scoliosis", "Macrocephaly"]
ONTOLOGY = "".join(f"[Term]\nid: HP:{number}\nname: {name}\n\n" for number, name in enumerate(NAMES, 1))
NOTE = "Focal seizures and constipation. No hypotonia. Mother has scoliosis. Constipation is worse."
FOUND = [("HP:2", "present"), ("HP:3", "present"), ("HP:4", "absent"), ("HP:5", "family"), ("HP:3", "present")]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return write(tmp_path_factory.mktemp("ontology") / "hp.obo", ONTOLOGY)


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines(), delimiter="\t"))


def test_load_and_link_agree(kb):
    nlp = spacy_genbioel.load(kb)
    assert nlp.pipe_names == ["genbioel_finder", "genbioel_assertion"]
    assert [(ent._.kb_id, ent._.assertion) for ent in nlp(NOTE).ents] == FOUND
    linked = rows(genbioel("link", "--kb", kb, "--format", "tsv", input=NOTE))
    assert [(row["kb_id"], row["assertion"]) for row in linked] == FOUND


def test_what_finds_the_mentions(kb):
    with_ner = ["ner", "genbioel_linker", "genbioel_assertion"]
    assert (
        spacy_genbioel.load(kb, ner="shipped").pipe_names == spacy_genbioel.load(ner="shipped").pipe_names == with_ner
    )
    settings = {}, {"ner": "kb"}, {"labels": ["ANATOMY"]}, {"under": ["D002318"]}, {"kb": kb}
    labels = [spacy_genbioel.load(**one).get_pipe("genbioel_finder").settings.labels for one in settings]
    assert labels == [("DISEASE", "CHEMICAL"), None, ("ANATOMY",), None, None]
    with pytest.raises(InputError, match="is not kb, shipped"):
        spacy_genbioel.load(kb, ner="finder")
    with pytest.raises(InputError, match="--nested needs the finder"):
        genbioel("link", "--kb", kb, "--ner", "shipped", "--nested", input=NOTE)


def test_mesh_gives_diseases_and_chemicals_but_links_a_files_own_spans():
    records = (
        {"text": "Asthma and a large liver."},
        {"text": "liver", "spans": [{"start": 0, "end": 5, "label": "Organ"}]},
    )
    found = rows(genbioel("link", "--format", "tsv", input="\n".join(map(json.dumps, records))))
    assert (found[0]["name"], found[0]["label"]) == ("Asthma", "DISEASE")
    assert [row["label"] for row in found if row["name"] == "Liver"] == ["Organ"]


def test_link_needs_no_spacy(kb, tmp_path):
    code = "import sys; from spacy_genbioel.cli import app; app(standalone_mode=False); print('spacy' in sys.modules)"
    result = run_python("-c", code, "link", write(tmp_path / "a.txt", NOTE), "--kb", kb, python=sys.executable)
    assert "HP:4" in result.stdout and result.stdout.endswith("False\n")


def test_concepts_nested_ones_and_cues(kb, tmp_path):
    cues = write(tmp_path / "cues.toml", 'absent_before = ["sans"]')
    arguments = "link", "--kb", kb, "--format", "concepts", "--cues", cues, "--nested"
    found = rows(genbioel(*arguments, input=f"{NOTE} Sans macrocephaly."))
    assert [(row["name"], row["assertion"], row["count"]) for row in found] == [
        ("Focal seizure", "present", "1"),
        ("Seizure", "present", "1"),
        ("Constipation", "present", "2"),
        ("Hypotonia", "absent", "1"),
        ("Scoliosis", "family", "1"),
        ("Macrocephaly", "absent", "1"),
    ]


def test_a_reviewed_table_becomes_a_phenopacket_and_corrects_the_next_run(kb, tmp_path):
    table = genbioel("link", "--kb", kb, "--format", "tsv", input=NOTE).stdout.splitlines()
    reviewed = write(tmp_path / "a.tsv", "\n".join(row + "no mention" * ("HP:3" in row) for row in table))
    packet = json.loads(genbioel("link", reviewed, "--kb", kb, "--keep-ids", "--format", "phenopacket").stdout)
    assert [(one["type"]["id"], one.get("excluded")) for one in packet["phenotypicFeatures"]] == [
        ("HP:2", None),
        ("HP:4", True),
    ]
    assert [ent._.kb_id for ent in spacy_genbioel.load(kb, corrections=[reviewed])(NOTE).ents] == [
        "HP:2",
        "HP:4",
        "HP:5",
    ]
    ner = spacy.blank("en")
    ner.add_pipe("entity_ruler").add_patterns(
        [{"label": "X", "pattern": word} for word in ("constipation", "scoliosis")]
    )
    ner.to_disk(tmp_path / "ner")
    again = genbioel(
        "link", "--kb", kb, "--format", "tsv", "--ner", tmp_path / "ner", "--corrections", reviewed, input=NOTE
    )
    assert [row["kb_id"] for row in rows(again)] == ["HP:5"]


def test_a_table_of_terms_points_to_map(kb, tmp_path):
    terms = write(tmp_path / "a.csv", "id,diagnosis\n1,scoliosis\n2,low muscle tone\n")
    assert "genbioel map" in genbioel("link", terms, "--kb", kb).stderr
    assert "genbioel map" in genbioel("link", terms, "--kb", kb, "--text-column", "diagnosis").stderr
    assert "map" not in genbioel("link", write(tmp_path / "b.csv", f"note\n{NOTE}\n{NOTE}"), "--kb", kb).stderr


def test_evaluate_raw_text(kb, tmp_path):
    spans = [{"start": 0, "end": 14, "kb_id": "HP:2"}, {"start": 6, "end": 14, "kb_id": "HP:1"}]
    record = {"text": "Focal seizures. No hypotonia.", "spans": spans, "unplaced": [{"kb_id": "HP:4"}]}
    corpus = write(tmp_path / "gold.jsonl", json.dumps(record))
    flat, nested = (
        json.loads(genbioel("evaluate", corpus, "--kb", kb, "--json", option).stdout)
        for option in ("--raw-text", "--nested")
    )
    assert [(one["concept_f1"], one["spans"]["right"], one["spans"]["gold"]) for one in (flat, nested)] == [
        (0.8, 1, 3),
        (1.0, 2, 3),
    ]
    shown = genbioel("evaluate", corpus, "--kb", kb, "--ner", "kb", "--errors", tmp_path / "errors.tsv").stdout
    assert shown.splitlines()[1].split()[-3:] == ["100.0", "66.7", "80.0"]
    assert "HP:1\tSeizure\tmissed" in (tmp_path / "errors.tsv").read_text()


def test_lookup_reads_standard_input(kb):
    result = genbioel("lookup", "scoliosis", "-", "--kb", kb, "--json", input="hypotonia\r\n\nseizures")
    assert [json.loads(line)["kb_id"] for line in result.stdout.splitlines()] == ["HP:5", "HP:4", "HP:1"]
