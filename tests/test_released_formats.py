"""What released versions saved still opens. Each archive holds a tiny pipeline, and the links that it gave then."""

import json
import tarfile
from pathlib import Path

import pytest
import spacy

from spacy_genbioel import Linker


@pytest.fixture(scope="module", params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda one: one.name)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_the_pipeline_links_without_a_cache(saved, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(saved / "links.json" / "not a folder"))
    assert spacy.load(saved / "pipeline")("Two heart attacks").ents[0]._.kb_id == "MI"


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_its_vocabulary_and_model_give_the_same_links(saved, mode):
    expected, component = json.loads((saved / "links.json").read_text())[mode], saved / "pipeline/genbioel_linker"
    linker = Linker.load(component / "kb", component / "model", mode=mode, precision="fp32")
    assert len(linker.kb) == 10 and linker.kb["410"].names == ("Myocardial Infarction", "Heart Attack")
    links = linker.link(expected)
    assert [link[0].id for link in links] == [concept_id for concept_id, _ in expected.values()]
    assert [link[0].score for link in links] == pytest.approx([score for _, score in expected.values()], rel=0.05)
