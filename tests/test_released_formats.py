"""What released versions saved still opens. Each archive holds a tiny pipeline, and the links that it gave then.

Format 2's model was fine-tuned on nonsense words, so that it has priors and a classifier; its links are not good ones.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
import spacy

from spacy_genbioel import InputError, Linker


@pytest.fixture(scope="module", params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda one: one.name)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_the_pipeline_links_without_a_cache(saved, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(saved / "links.json" / "not a folder"))
    [entity] = spacy.load(saved / "pipeline")("Two heart attacks").ents
    assert entity._.kb_candidates[0].id == json.loads((saved / "links.json").read_text())["hybrid"]["heart attacks"][0]


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_its_vocabulary_and_model_give_the_same_links(saved, mode):
    expected, component = json.loads((saved / "links.json").read_text())[mode], saved / "pipeline/genbioel_linker"
    linker = Linker.load(component / "kb", component / "model", mode=mode, precision="fp32")
    assert len(linker.kb) == 10 and linker.kb["410"].names == ("Myocardial Infarction", "Heart Attack")
    links = linker.link(expected)
    assert [link[0].id for link in links] == [concept_id for concept_id, _ in expected.values()]
    assert [link[0].score for link in links] == pytest.approx([score for _, score in expected.values()], rel=0.05)


def test_it_can_be_saved_over_unless_the_user_has_added_to_it(saved, tmp_path):
    component = shutil.copytree(saved / "pipeline/genbioel_linker", tmp_path / "linker")
    linker = Linker.load(component / "kb", component / "model", precision="fp32")
    (component / "kb/mine.npy").touch()
    with pytest.raises(InputError, match="mine.npy"):
        linker.save(component)
    (component / "kb/mine.npy").unlink()
    linker.save(component)
    texts = ["heart attacks", "bad zork", "awful blee"]
    assert Linker.load(component / "kb", component / "model", precision="fp32").link(texts) == linker.link(texts)
