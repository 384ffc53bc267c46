"""What `link` wrote, and a reviewer has edited, as a corpus."""

import csv
import json

import pytest
from openpyxl import Workbook

from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import write
from .helpers import read

NOTES = [
    Annotation(3, 8, "SIGN", ("007",), assertion="absent"),
    Annotation(10, 13, "SIGN", assertion="present"),
    Annotation(14, 39, "DISEASE", ("BC", "OC"), assertion="family"),
]
DOCUMENTS = [Document("@a", "No fever; -ve breast and ovarian cancer", NOTES), Document("b", "No gout!", NOTES[:1])]


def summary(documents):
    return {one.id: [(one.text_of(n), n.label, set(n.ids), n.assertion) for n in one.annotations] for one in documents}


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out"])
def test_our_rows_read_back(tmp_path, name):
    format = "csv" if name == "out.csv" else "tsv"
    write_documents(DOCUMENTS, format, path := tmp_path / name)
    assert summary(read_corpus([path])) == summary(DOCUMENTS)
    assert not write_documents(read(path)[0], format, tmp_path / "again")
    assert (tmp_path / "again").read_text() == path.read_text()


def test_rows_that_were_sorted_and_saved_as_a_workbook(tmp_path):
    write_documents(DOCUMENTS, "csv", path := tmp_path / "out.csv")
    header, *rows = csv.reader(path.read_text().splitlines())
    book = Workbook()
    for row in ["Reviewed"], [], header, *sorted(rows, key=lambda row: row[5], reverse=True):
        book.active.append(row)
    book.save(tmp_path / "out.xlsx")
    assert summary(read_corpus([tmp_path / "out.xlsx"])) == summary(DOCUMENTS)


def test_verdicts_and_bad_rows(tmp_path):
    rows = [
        "a;0;4;gout;G;;Accept",
        "a;5;9;lead;PB;;reject",
        "a;x;9;ache;A;;",
        "a;9;12;flu;F;maybe;",
        "a;9;12;flu;F;;ok",
    ]
    path = write(tmp_path / "a.csv", "\n".join(["Document;Start;End;Text;KB ID;Assertion;Verdict", *rows]))
    documents, faults = read(path)
    assert summary(documents) == {"a": [("gout", "", {"G"}, "")]}
    causes = "line 4: an offset", "line 5: the assertion must be", "line 6: the verdict must be"
    assert all(cause in str(fault) for cause, fault in zip(causes, faults, strict=True))
    lost = write_documents(documents, "jsonl", tmp_path / "out")
    assert lost == {"verdicts": 1, "rows that a reviewer turned down": 1}


def test_a_rejected_span_is_no_gold(tmp_path):
    spans = [{"start": 0, "end": 1, "kb_id": "A", "verdict": verdict} for verdict in ("reject", "accept", "guilty")]
    [document] = read_corpus([write(tmp_path / "a.jsonl", json.dumps({"text": "x", "spans": spans}))])
    assert [note.ids for note in document.annotations] == [(), ("A",), ("A",)]
