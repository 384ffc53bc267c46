"""Reviewed files as training data."""

import json

import pytest

from spacy_genbioel import InputError, Linker, load_vocabulary
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.reviewed import read_training_data

from ..helpers import PUBTATOR, genbioel, write

HEADER = "mention,kb_id,kb_name,verdict\n"


@pytest.fixture
def learnt(kb_file):
    def read(*paths, dev=(), faults=None):
        data = read_training_data(
            paths, dev, load_vocabulary(kb_file), None, None, pytest.fail if faults is None else faults.append
        )
        return sorted((one.text_of(note), *note.ids) for one in data.corpus + data.dev for note in one.linked())

    return read


def linked(tmp_path, *edits):
    """A line as `link` writes it, for each edit of one span."""
    records = []
    for text, edit in edits:
        span = {"start": 0, "end": len(text), "text": text, "kb_id": "MI", "kb_ids": ["MI"], "score": 0.7}
        records.append({"text": f"{text} today", "spans": [span | {"candidates": [{"id": "MI"}]} | edit]})
    return write(tmp_path / "links.jsonl", "\n".join(map(json.dumps, records)))


def test_a_sheet_teaches_its_reviewed_rows_and_corrects_every_corpus(learnt, tmp_path):
    rows = (
        "bad ticker,HF,,accept\npain,ASA,Aspirin,\nheart attack,MI,,reject\naspirin,,,no mention\nweak kidneys,HF,,\n"
    )
    sheet, corpus = write(tmp_path / "sheet.csv", HEADER + rows), write(tmp_path / "notes.txt", PUBTATOR)
    expected = [("bad ticker", "HF"), ("sugar diabetes", "DM"), *[("weak kidneys", "HF")] * 2]
    assert learnt(sheet, corpus) == learnt(tmp_path) == learnt(sheet, dev=[corpus]) == expected


def test_where_links_are_accepted_those_with_no_verdict_are_left_out(learnt, tmp_path):
    edits = [("a1", {"kb_id": "HF"}), ("a1", {}), ("b1", {"verdict": "Reject"}), ("b1", {}), ("c1", {})]
    assert learnt(linked(tmp_path, *edits)) == [("a1", "HF"), ("a1", "HF"), ("c1", "MI")]
    assert learnt(linked(tmp_path, *edits, ("d1", {"verdict": "accept"}))) == [("a1", "HF"), ("a1", "HF"), ("d1", "MI")]
    rows = "document,start,end,text,kb_id,name,verdict\n1,0,2,a1,HF,Heart Failure,accept\n1,9,11,b1,HF,Heart Failure,\n"
    assert learnt(write(tmp_path / "links.tsv", rows.replace(",", "\t"))) == [("a1", "HF")]


def test_a_conflict_is_named_and_not_learnt_and_a_misspelt_verdict_stops_the_run(learnt, tmp_path):
    faults, edits = [], [("a1", {"verdict": "accept"}), ("a1", {"verdict": "reject"}), ("b1", {"verdict": "accept"})]
    assert learnt(linked(tmp_path, *edits), faults=faults) == [("b1", "MI")]
    assert len(faults) == 1 and "line 2, span 1: conflicts with" in str(faults[0])
    with pytest.raises(InputError, match="line 1, span 1: the verdict must be"):
        learnt(linked(tmp_path, ("a1", {"verdict": "rejct"})))


def test_finetune_unlearns_a_link_that_was_rejected_since(kb_file, tiny_model, tmp_path):
    config = write(tmp_path / "small.toml", 'steps = 1\nbatch_size = 2\nword_vector_epochs = 0\nranker = "keep"')

    def tuned(start, name, rows):
        sheet = write(tmp_path / f"{name}.csv", HEADER + rows)
        genbioel(
            "finetune", "--kb", kb_file, "--train", sheet, "--model", start, "--config", config, "-o", tmp_path / name
        )
        return Model.open(tmp_path / name)

    first = tuned(tiny_model, "first", "pee trouble,KF,,accept\n")
    assert Linker.load(kb_file, first).link(["pee trouble"])[0].ids == ("KF",)
    second = tuned(tmp_path / "first", "second", "pee trouble,KF,,reject\nbad ticker,HF,,accept\n")
    linker = Linker.load(kb_file, second)
    assert second.priors.concept_of("pee trouble", linker.kb, False) is None
    assert linker.link(["bad ticker"])[0].ids == ("HF",)
