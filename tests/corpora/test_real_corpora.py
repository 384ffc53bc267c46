"""Public corpora, where ../shared/data has them: written back, only their links change."""

import json
from xml.etree.ElementTree import canonicalize

import pytest

from spacy_genbioel.core.files import read_text
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import ROOT
from .helpers import read, relinked

DATA = ROOT.parent / "shared/data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public corpora in ../shared/data")


def found(*patterns):
    files = [sorted(DATA.glob(pattern)) for pattern in patterns]
    assert all(files)
    return sum(files, [])


def without_ids(pubtator):
    rows = [line.split("\t") for line in pubtator.splitlines()]
    return [row[:5] + row[6:] for row in rows]


def test_pubtator(tmp_path):
    for path in found("bc5cdr/*PubTator*", "ncbi-disease/NCBI*", "umls-sample/med_*", "real-files/NLMgene*"):
        documents, faults = read(path)
        assert len(faults) == (10 if "NLMgene" in path.name else 0)
        assert not write_documents(documents, "pubtator", tmp_path / "out")
        assert read_text(tmp_path / "out") == read_text(path)
        write_documents(map(relinked, documents), "pubtator", tmp_path / "out")
        assert without_ids(read_text(tmp_path / "out")) == without_ids(read_text(path))
        assert read_text(tmp_path / "out").count("\tNEW:") == sum(len(one.annotations) for one in documents)


def test_bioc_directly_and_through_json(tmp_path):
    [path] = found("bc5cdr/*.xml")
    documents, faults = read(path)
    assert not faults and not write_documents(documents, "bioc", tmp_path / "same.xml")
    assert canonicalize(from_file=tmp_path / "same.xml") == canonicalize(from_file=path)
    assert not write_documents(documents, "bioc-json", tmp_path / "out.json")
    assert not write_documents(read(tmp_path / "out.json")[0], "bioc", tmp_path / "back.xml")
    assert canonicalize(from_file=tmp_path / "back.xml", strip_text=True) == canonicalize(
        from_file=path, strip_text=True
    )


def test_brat(tmp_path):
    documents, faults = read(DATA / "ehealthkd-2021")
    assert not faults and not write_documents(documents, "brat", tmp_path / "same")
    write_documents(map(relinked, documents), "brat", tmp_path / "linked")
    for path in found("ehealthkd-2021/*/*.ann", "ehealthkd-2021/*/*.txt"):
        name = path.relative_to(DATA / "ehealthkd-2021")
        assert (tmp_path / "same" / name).read_bytes() == path.read_bytes()
        assert (tmp_path / "linked" / name).read_bytes().startswith(path.read_bytes())


def test_json_lines(tmp_path):
    for path in found("suite/*/test.jsonl.xz"):
        documents, faults = read(path)
        assert not faults and not write_documents(documents, "jsonl", tmp_path / "out")
        before, after = (list(map(json.loads, read_text(one).split("\n")[:-1])) for one in (path, tmp_path / "out"))
        assert before == after


@pytest.mark.parametrize(
    "name, mentions, ids",
    [
        ("bc5cdr/CDR_TestSet.PubTator.txt", 9718, 9800),
        ("ncbi-disease/NCBItestset_corpus.txt", 960, 979),
        ("gsc-plus/GSCplus_test_gold.tsv", 1949, 1949),
        ("suite/nlm-chem/test.jsonl.xz", 11660, 12196),
    ],
)
def test_gold_counts(name, mentions, ids):
    notes = [note for document in read_corpus([DATA / name]) for note in document.linked()]
    assert (len(notes), sum(len(note.ids) for note in notes)) == (mentions, ids)
