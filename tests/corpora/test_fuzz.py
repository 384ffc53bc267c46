"""Damaged files give documents or named faults, never another error; and what is read can be written and read again.

FUZZ_EXAMPLES=5000 pytest tests/corpora/test_fuzz.py searches further.
"""

import json
import os
import re
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_genbioel.corpora.writing import write_documents

from ..helpers import PUBTATOR, write
from .helpers import blank, read, relinked
from .test_formats import JATS, PUBMED
from .test_write_back import BIOC, GOUT, tagged_doc

EXAMPLES = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 15)))
NOTE = {
    "id": "1",
    "infons": {"type": "X", "identifier": "D1"},
    "text": "gout",
    "locations": [{"offset": 2, "length": 4}],
}
RELATION = {"id": "R", "infons": {}, "nodes": [{"refid": "1", "role": ""}]}
PASSAGE = {"offset": 0, "infons": {"type": "title"}, "text": "β gout", "annotations": [NOTE], "relations": [RELATION]}
SPAN = {
    "start": 2,
    "end": 6,
    "text": "gout",
    "label": "X",
    "kb_id": "D1",
    "kb_ids": ["D1"],
    "fragments": [[2, 3], [4, 6]],
}
RECORDS = {
    "a.json": {"infons": {}, "documents": [{"id": "1", "passages": [PASSAGE, {"offset": 7, "sentences": [PASSAGE]}]}]},
    "a.jsonl": {"id": 1, "text": "β gout", "spans": [SPAN]},
}
SAMPLES = {
    "a.pubtator": PUBTATOR + "1\tCID\tA\tB\n2|front|x\n2|a|\n2|fig|y\n2\t3\t4\ty\tX\t1;2\ta|b\n",
    "a.ann": "T1\tX 0 2;9 13\tNo gout\nT2\tY 3 8\tacute\nE1\tX:T1 Cause:T2\nN1\tReference E1 A:1\tx\n#1\tNote N1\tx\n",
    "bioc.xml": BIOC.format(GOUT.format('<infon key="MESH">D1</infon>')),
    "pubmed.xml": PUBMED,
    "a.nxml": JATS,
    "a.csv": 'id,text\n1,"a, b"\n2,c\n',
    "gsc.tsv": "1\nBad gout\n4\t8\tgout\tHP:1\n\n2\nx\n",
    "cometa.csv": "Term\tGeneral SNOMED ID\tExample\ngout\t1\tBad gout\n",
    "askapatient.txt": "1\tGout\tsore toe\n",
    "a.concept": "1||0|4||X||a|b||D1|D2\n",
} | {name: json.dumps(record) for name, record in RECORDS.items()}
ODD = [
    *"\t\n\r |;+<>\"'\\{}[]0\0é²٣\x85\u2028\ufeff\udce9",
    "-1",
    "9" * 5000,
    "1e999",
    "null",
    "\\ud800",
    "|t|",
    "&#1;",
]
VALUES = st.sampled_from(
    [None, True, 0, -1, 3, 2.5, 1e308, 10**30, "", " ", "\n", "3", "\ud800", "\0", [], [None], [[]], [[1, 2]], [{}], {}]
    + [{"": None}, {"\ud800": "\ud800"}, NOTE, [NOTE], [PASSAGE], float("nan"), float("inf")]
)
OUTPUTS = {
    "jsonl": "o.jsonl",
    "pubtator": "o.pubtator",
    "bioc": "o.xml",
    "bioc-json": "o.json",
    "brat": "o",
    "tsv": "o.tsv",
}


def check(path):
    for ignore_spans in False, True:
        documents, faults = read(path, ignore_spans=ignore_spans)
        assert not any("unexpected" in fault.replace("unexpected end", "") for fault in faults), faults
        for document in documents:
            assert all(0 <= a < b <= len(document.text) for note in document.annotations for a, b in note.pieces)
        for format, name in OUTPUTS.items() if documents else ():
            output = path.parent / f"{ignore_spans}{name}"
            lost = write_documents(map(relinked, documents), format, output)
            if format != "tsv" and not faults and "spans that are only line breaks" not in lost:
                again, faults_again = read(output)
                assert not faults_again, format
                assert sorted(len(one.annotations) for one in again) == sorted(len(d.annotations) for d in documents)


@pytest.mark.parametrize("name", SAMPLES)
@EXAMPLES
@given(data=st.data())
def test_damaged_text(tmp_path_factory, name, data):
    tokens = re.findall(r"\w+|\W", SAMPLES[name])
    for _ in range(data.draw(st.integers(1, 3))):
        place, count = data.draw(st.integers(0, len(tokens))), data.draw(st.sampled_from([0, 1, 1, 2, 9]))
        tokens[place : place + count] = data.draw(st.lists(st.sampled_from(ODD + tokens), max_size=2))
    folder = tmp_path_factory.mktemp("fuzz")
    write(folder / "a.txt", "No acute gout")
    (folder / name).write_text("".join(tokens), errors="surrogateescape", newline="")
    check(folder / name)


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


@pytest.mark.parametrize("name", RECORDS)
@EXAMPLES
@given(data=st.data())
def test_json_of_the_wrong_shape(tmp_path_factory, name, data):
    record = json.loads(SAMPLES[name])
    for _ in range(data.draw(st.integers(1, 2))):
        places = list(slots(record))
        node, key = places[data.draw(st.integers(0, len(places) - 1))]
        node[key] = json.loads(json.dumps(data.draw(VALUES)))
    check(write(tmp_path_factory.mktemp("fuzz") / name, json.dumps(record)))


@pytest.fixture(scope="module")
def docbin():
    return zlib.decompress(DocBin(docs=[tagged_doc(["bad", "gout"], True)], store_user_data=True).to_bytes())


@EXAMPLES
@given(data=st.data())
def test_damaged_docbin(tmp_path_factory, docbin, data):
    content = bytearray(docbin)
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    (path := tmp_path_factory.mktemp("fuzz") / "a.spacy").write_bytes(zlib.compress(content))
    check(path)
    write_documents(map(relinked, read(path)[0]), "spacy", path.with_name("o.spacy"), get_tokenizer=blank)
