"""What cannot be read is named, without its text, and the rest is read."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from spacy_genbioel import InputError
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.folders import input_files
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import PUBTATOR, write
from .helpers import mentions, read, relinked


def bioc(*documents):
    numbered = (f"<document><id>{number}</id>{content}</document>" for number, content in enumerate(documents, 5))
    return f"<collection>{''.join(numbered)}</collection>"


def passage(notes="", offset=0):
    return f"<passage><offset>{offset}</offset><text>β gout</text>{notes}</passage>"


def note(start, length, text):
    return f'<annotation><location offset="{start}" length="{length}"/><text>{text}</text></annotation>'


GOOD = '{"text": "gout", "spans": [{"start": 0, "end": 4}]}\n'
BAD_RECORDS = [
    ("a.jsonl", '{"text": Smith}\n' + GOOD, "line 1: invalid JSON"),
    ("a.jsonl", '{"id": ' + "1" * 5000 + "}\n" + GOOD, "line 1: the JSON has a number of over"),
    ("a.jsonl", '{"id": "Smith\\ud800", "text": ""}\n' + GOOD, "line 1: the id holds half of a surrogate"),
    ("a.jsonl", '{"text": "Smith \udce9"}\n' + GOOD, "line 1: this is not UTF-8"),
    ("a.jsonl", '["Smith"]\n' + GOOD, "line 1: expected an object"),
    ("a.jsonl", GOOD.replace("[", '[{"start": "Smith", "end": 2}, '), "line 1: span 1: an offset is missing"),
    ("a.txt", "1|t|Smith \udce9\n\n2|t|gout\n2\t0\t4\tgout\n", "line 1: this is not UTF-8"),
    ("a.txt", "1|t|gout\n1\t0\t3\tSmith\n1\t0\t4\tgout\n", "line 2: the text at 0-3 is not the mention"),
    ("a.txt", "1|t|gout\nSmith\n1\t0\t4\tgout\n", "line 2: expected id|t|title"),
    ("a.txt", f"1|t|gout\n1\t{'9' * 5000}\t4\tSmith\n1\t0\t4\tgout\n", "line 2: an offset"),
    ("a.xml", bioc(passage(offset="Smith"), passage(note(2, 4, "gout"))), "document 1 (id 5): an offset"),
    ("a.xml", bioc(passage(offset=10**9), passage(note(2, 4, "gout"))), "over the limit of 1,000,000"),
    ("a.xml", bioc(passage(note(0, 1, "b") + note(2, 4, "gout"))), "(id 5), annotation 1: the text at 0-1"),
    ("a.xml", bioc(passage(note(2, 4, "gout")), "<Smith>"), "mismatched tag; nothing after this was read"),
    ("a.tsv", "1\ngout\n0\t3\tSmith\tHP:1\n0\t4\tgout\tHP:1\n", "line 3: the text at 0-3"),
    ("a.concept", "Smith\n1||0|4||X||gout||D1\n", "line 1: expected document"),
]


@pytest.mark.parametrize("name, content, cause", BAD_RECORDS, ids=[case[2] for case in BAD_RECORDS])
def test_a_bad_record_is_skipped(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, errors="surrogateescape")
    documents, [fault] = read(tmp_path / name)
    assert [text for document in documents for text, _ in mentions(document)] == ["gout"]
    assert fault.startswith(str(tmp_path / name)) and cause in fault and "Smith" not in fault


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.xml", '<?xml version="1.0" encoding="euc-jp"?><collection/>', "encoding"),
        ("a.xml", "<ClinicalDocument>Smith</ClinicalDocument>", "has no BioC <document>"),
        ("a.json", '{"Smith": 1}', "expected an object whose"),
        ("a.pdf", "Smith", ".pdf files are not read"),
        ("a.spacy", "Smith", "not a DocBin"),
        ("a.txt.gz", "Smith", "not compressed"),
        ("a.xlsx", "Smith", "workbook"),
        ("a.ann", "", "a.txt: cannot be read"),
        ("caf\udce9.txt", "Smith", "its name is not UTF-8"),
    ],
    ids=ascii,
)
def test_a_bad_file_is_skipped(tmp_path, name, content, cause):
    write(tmp_path / name, content), write(tmp_path / "z.txt", "gout")
    [document], [fault] = read(tmp_path)
    assert document.text == "gout" and cause in fault and "Sm" not in fault.removeprefix(str(tmp_path))


def test_a_workbook_with_a_damaged_sheet_is_named(tmp_path):
    from openpyxl import Workbook

    (book := Workbook()).active.append(["text"])
    book.save(tmp_path / "whole")
    with zipfile.ZipFile(tmp_path / "whole") as whole, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, b"<Smith" if "sheet1" in name else whole.read(name))
    documents, [fault] = read(tmp_path / "a.xlsx")
    assert not documents and "a.xlsx" in fault and "Smith" not in fault


def test_a_bad_annotation_is_written_back_as_it_came(tmp_path):
    documents, _ = read(write(tmp_path / "a.txt", PUBTATOR.replace("16\t28", "15\t27")))
    write_documents(map(relinked, documents), "pubtator", tmp_path / "out")
    assert "NEW:0\n1\t15\t27\theart attack\tDisease\t410\n" in (tmp_path / "out").read_text()
    assert not read(tmp_path / "a.txt", ignore_spans=True)[1]


def test_a_corpus_for_training_goes_on_only_where_faults_are_heard(tmp_path):
    path, faults = write(tmp_path / "a.txt", PUBTATOR.replace("16\t28", "15\t27")), []
    assert len(read_corpus([path], on_fault=faults.append)[0].annotations) == 3 and len(faults) == 1
    with pytest.raises(InputError, match="absent.txt: cannot be read"):
        read_corpus([path, tmp_path / "absent.txt"], on_fault=faults.append)


def test_every_document_of_a_folder_is_read_once_or_named(tmp_path):
    for folder in "notes/p1", "notes/p2", "elsewhere":
        (tmp_path / folder).mkdir(parents=True)
        write(tmp_path / folder / "a.txt", "gout"), write(tmp_path / folder / "a.ann", "")
        write(tmp_path / folder / "b.jsonl", '{"text": "rash"}')
    notes = tmp_path / "notes"
    for name, target in {"linked": "../elsewhere", "p1/up": "..", "alias": "p2", "broken": "x", "loop": "loop"}.items():
        (notes / name).symlink_to(target)
    os.mkfifo(notes / "pipe")
    documents, faults = read(notes)
    assert [one.id for one in documents] == [
        f"{folder}/{name}" for folder in ("linked", "p1", "p2") for name in ("a", "b.jsonl:1")
    ]
    assert [fault.removeprefix(f"{notes}/")[:20] for fault in faults] == [
        "broken: is a broken ",
        "loop: is a broken li",
        "pipe: is a pipe or a",
    ]
    write_documents(documents[::2], "brat", tmp_path / "out")
    assert [one.id for one in read(tmp_path / "out")[0]] == ["linked/a", "p1/a", "p2/a"]


def test_files_of_one_name_differ_by_their_folders(tmp_path):
    paths = [tmp_path / folder / name for folder in "xy" for name in ("a.ann", "a.txt")]
    for path in paths:
        path.parent.mkdir(exist_ok=True), path.touch()
    for given in paths, [tmp_path / "x", tmp_path / "y", tmp_path / "x"]:
        assert [file.name for file in input_files(given)] == ["x/a.ann", "y/a.ann"]
    assert [file.name for file in input_files([paths[0], Path("-")])] == ["a.ann", "-"]


def test_no_brat_document_overwrites_another(tmp_path):
    ids = ["a-2", "a", "a", "A", "a-3", "../../x", "", "Ω" * 300, "Ω" * 301, "a.txt"]
    documents = [Document(name, f"text {number}") for number, name in enumerate(ids)]
    assert write_documents(documents, "brat", tmp_path / "out") == {"document ids that were respelt or numbered": 8}
    assert sorted(one.text for one in read(tmp_path / "out")[0]) == [one.text for one in documents]
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]


CONTROLS = "\x00\x1b\x7f\x9b\u202e\u2066"


@pytest.mark.parametrize("format", ["table", "tsv", "csv", "html", "jsonl", "pubtator", "bioc", "bioc-json"])
def test_control_characters_are_never_written_raw(tmp_path, format):
    text = f"a{CONTROLS}b"
    write_documents([Document(text, text, [Annotation(0, len(text), text, (text,))])], format, tmp_path / "out")
    assert not re.search(f"[{CONTROLS}]", (tmp_path / "out").read_text())
    assert format != "jsonl" or json.loads((tmp_path / "out").read_text())["text"] == text


def test_pubtator_gives_its_control_characters_back_to_a_file_but_not_to_a_terminal(tmp_path):
    documents, _ = read(write(tmp_path / "a.txt", "1|t|a\x1b\u202eb"))
    write_documents(documents, "pubtator", tmp_path / "out")
    assert (tmp_path / "out").read_text() == "1|t|a\x1b\u202eb"
    screen, terminal = os.openpty()
    write_documents(documents, "pubtator", Path(os.ttyname(terminal)))
    assert os.read(screen, 100) == b"1|t|a  b"
    os.close(screen), os.close(terminal)
