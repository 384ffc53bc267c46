import csv
import json

import pytest
import spacy

from spacy_genbioel import InputError

from ..helpers import PUBTATOR, genbioel, write


@pytest.fixture(scope="module")
def link(tiny_model, kb_file, tmp_path_factory):
    ner = spacy.blank("en")
    ner.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "heart attack"}])
    ner.to_disk(folder := tmp_path_factory.mktemp("ner"))
    return lambda *arguments, **options: genbioel(
        "link", *arguments, "--kb", kb_file, "--model", tiny_model, "--ner", folder, **options
    )


def spans(output):
    return [[(span["start"], span["kb_id"]) for span in json.loads(line)["spans"]] for line in output.splitlines()]


@pytest.mark.parametrize(
    "name, text, options",
    [
        ("a.txt", "Él:\r\na heart attack", []),
        ("a.jsonl", '{"Body": "Él:\\r\\na heart attack"}\n\n', ["--text-column", "body"]),
        ("a.csv", 'Export\nID;Note\n7;"Él:\r\na heart attack"\n;\n', []),
        ("a.txt", "1|t|Él:\n1|a| a heart attack\n", []),
    ],
)
def test_inputs_from_files_and_standard_input(link, tmp_path, name, text, options):
    assert spans(link(write(tmp_path / name, text), "--format", "jsonl", *options).stdout) == [[(7, "MI")]]
    options = [*options, "--input-format", "csv"] if name == "a.csv" else options
    assert spans(link("--format", "jsonl", *options, input=text.encode()).stdout) == [[(7, "MI")]]


def test_a_files_own_spans(link, tmp_path):
    path = write(tmp_path / "a.txt", PUBTATOR)
    assert spans(link(path, "--format", "jsonl").stdout)[0][:3] == [(0, "ASA"), (16, "MI"), (38, "DM")]
    assert spans(link(path, "--format", "jsonl", "--keep-ids").stdout)[0][1] == (16, "410")
    assert spans(link(path, "--format", "jsonl", "--ignore-spans").stdout) == [[(16, "MI")]]


def test_offsets_in_a_long_text(link, tmp_path):
    text = "Nothing here. " * 80_000 + "heart attack"
    assert spans(link(write(tmp_path / "a.txt", text), "--format", "jsonl").stdout) == [[(len(text) - 12, "MI")]]


def test_unreadable_inputs_are_named_and_the_rest_is_linked(link, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    write(notes / "good.txt", "heart attack")
    write(notes / ".hidden", "heart attack")
    (notes / "bad.txt").write_bytes(b"ok\n\xff")
    result = link(notes, tmp_path / "absent.txt", "-o", tmp_path / "out.jsonl")
    assert result.exit_code == 1 and "bad.txt, line 2" in result.stderr and "absent.txt" in result.stderr
    assert spans((tmp_path / "out.jsonl").read_text()) == [[(0, "MI")]]


def test_a_failed_run_keeps_the_old_output(link, tmp_path, monkeypatch):
    source, output = write(tmp_path / "a.txt", "heart attack"), write(tmp_path / "out.tsv", "old")
    assert link(tmp_path / "absent.txt", "-o", output).exit_code == 1
    with pytest.raises(InputError, match="among the inputs"):
        link(source, "-o", source)
    monkeypatch.setattr("spacy_genbioel.Linker.link_documents", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        link(source, "-o", output)
    assert output.read_text() == "old" and sorted(tmp_path.iterdir()) == [source, output]


def test_text_stays_text(link, tmp_path):
    text = "=1+1 <script>{x}</script> a\tb\nc"
    record = {
        "id": "@<i>",
        "text": text,
        "spans": [{"start": a, "end": b, "label": "<u>"} for a, b in ((0, 4), (5, 25), (13, 31))],
    }
    source = write(tmp_path / "a.jsonl", json.dumps(record))
    rows = list(csv.DictReader(link(source, "--format", "tsv").stdout.splitlines(), delimiter="\t"))
    assert (rows[0]["document"], rows[0]["text"]) == ("'@<i>", "'=1+1")
    page = link(source, "--format", "html").stdout
    assert "&lt;script&gt;{x}" in page and not any(tag in page for tag in ("<script", "<i>", "<u>"))
    assert [line.count("\t") for line in link(source, "--format", "pubtator").stdout.splitlines()] == [
        0,
        0,
        5,
        5,
        5,
        0,
    ]


def test_the_page_links_to_the_vocabularys_browser(tiny_model, tmp_path):
    kb, source = (
        write(tmp_path / "kb.txt", "D001241||Aspirin\nHP:0001658||heart attack"),
        write(tmp_path / "a.txt", PUBTATOR),
    )
    page = genbioel("link", source, "--kb", kb, "--model", tiny_model, "--format", "html").stdout
    assert "record/ui?ui=D001241" in page and "browse/term/HP:0001658" in page


def test_lookup(tiny_model, kb_file):
    result = genbioel("lookup", "heart attack", "--kb", kb_file, "--model", tiny_model)
    assert result.stdout.splitlines()[1].split()[:4] == ["heart", "attack", "*", "MI"]
    assert "uncalibrated" in result.stderr
