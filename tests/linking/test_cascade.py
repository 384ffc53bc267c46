"""What holds for every cascade, and how one is extended."""

import json
import shutil
import threading
from dataclasses import replace

import pytest

from spacy_genbioel import InputError, Linker, Mention, ranking, retrieval
from spacy_genbioel.linking.model import Model
from spacy_genbioel.ranking.features import feature
from spacy_genbioel.ranking.scorer import Scorer

from ..helpers import ruled_pipeline, run_python, write

TEXTS = ["weak heart", "breast and ovarian cancer", "heart or kidney failure", "breast or ovarian lumps", "cold"]


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_k_only_cuts_the_list(kb_file, mode):
    model = Model.open()
    few, many = (Linker.load(kb_file, model, mode=mode, k=k).link(TEXTS) for k in (1, 50))
    assert [link.ids for link in few] == [link.ids for link in many]
    assert [link.candidates for link in few] == [
        all_.candidates[: len(link)] for link, all_ in zip(few, many, strict=True)
    ]


def test_depth_lists_more_concepts(tiny_model):
    names = {str(number): f"fever of kind {number}" for number in range(60)}
    usual, deep = (Linker.load(names, tiny_model, k=50, depth=depth).link(["fevers"])[0] for depth in (None, 50))
    assert len(usual) < 25 and len(deep) == 50


def test_the_first_candidate_is_the_answer_at_any_threshold(kb_file):
    linker, text = Linker.load(kb_file), "cancers of breasts, and ovarian cancer"
    [whole] = linker.link([text])
    assert whole.ids == ("BC", "OC") and whole[0].score != whole[1].score
    linker.threshold = (whole[0].score + whole[1].score) / 2
    [link] = linker.link([text])
    assert link.ids == (link[0].id,) and link[0].score == max(whole[0].score, whole[1].score)


def test_a_name_that_thousands_of_concepts_share_costs_little(tiny_model):
    script = f"""
import resource
from spacy_genbioel import Linker, Mention
linker = Linker.load({{str(n): [f"gene {{n}}", "unnamed"] for n in range(10_000)}}, {tiny_model!r})
linker.link(["genes"])
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
links = linker.link(Mention("unnamed", "", f"word {{n}} ") for n in range(400))
print(sum(link.id is not None for link in links), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 500_000)
"""
    result = run_python("-c", script)
    assert result.stdout == "400 True\n", result.stderr


NEWCOMER = """
import numpy as np
from spacy_genbioel.ranking.features import feature
from spacy_genbioel.retrieval import source
from spacy_genbioel.table import Candidates

@source("last")
def last_synonym(queries, depth):
    return Candidates.of(queries.kb, np.arange(len(queries)), np.full(len(queries), len(queries.kb.synonyms) - 1))

@feature("row")
def row(pairs):
    return {"row": pairs.concept}
"""


def test_one_file_adds_a_source_and_a_feature(tiny_model, kb_file, tmp_path, monkeypatch):
    write(tmp_path / "newcomer.py", NEWCOMER)
    for package, registry in ((ranking.features, feature), (retrieval, retrieval.source)):
        monkeypatch.setattr(registry, "_entries", dict(registry.entries))
        monkeypatch.delattr(registry, "entries")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    plain = Model.open(tiny_model)
    search = plain.ranker.search._replace(sources=("last",))
    ranker = replace(plain.ranker, re_ranker=Scorer.linear({"row": 1}), search=search, calibrated=True)
    plain.taught({}, ranker=ranker).save(tmp_path / "model")
    assert Linker.load(kb_file, tmp_path / "model").link([Mention("weak heart")])[0].id == "KF"


def test_a_ranker_that_needs_an_unknown_feature_is_refused(kb_file, tiny_model, tmp_path):
    shutil.copytree(tiny_model, tmp_path, dirs_exist_ok=True)
    replace(Model.open().ranker, re_ranker=Scorer.linear({"moon_phase": 1})).save(tmp_path)
    assert json.loads((tmp_path / "ranker.json").read_text())["format_version"] == 3
    with pytest.raises(InputError, match="ranker.json: needs moon_phase"):
        Linker.load(kb_file, tmp_path)


def test_one_pipelines_loading_does_not_block_anothers(tiny_model, kb_file, monkeypatch):
    slow, quick = (ruled_pipeline({"aspirin": "CHEMICAL"}, kb=kb_file, model=tiny_model) for _ in range(2))
    load, started, done = Linker.load, threading.Event(), threading.Event()

    def held_up(*sources, **settings):
        if threading.current_thread() is thread:
            started.set()
            held_up.was_released = done.wait(60)
        return load(*sources, **settings)

    monkeypatch.setattr(Linker, "load", held_up)
    (thread := threading.Thread(target=slow, args=["aspirin"])).start()
    started.wait()
    assert quick("aspirin").ents[0]._.kb_id == "ASA"
    done.set()
    thread.join()
    assert held_up.was_released
