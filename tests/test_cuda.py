"""With a GPU, every other test runs on it too. These compare it with the CPU."""

import pytest
import torch

from spacy_genbioel import Linker, Mention, load_vocabulary
from spacy_genbioel.train import stages
from spacy_genbioel.train.settings import read_settings

pytestmark = pytest.mark.skipif(not torch.cuda.device_count(), reason="needs a GPU")

MENTIONS = [
    *map(Mention, ("heart attacks", "weak kidneys", "sugar disease", "cancer of the ovary", "salicylate " * 30)),
    Mention("cold", "", "He caught a ", " last winter, with a cough."),
]


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 0.1)])
def test_links_are_the_cpus(kb_file, mode, precision, tolerance):
    expected = Linker.load(kb_file, mode=mode, device="cpu", precision="fp32").link(MENTIONS)
    linker = Linker.load(kb_file, mode=mode, precision=precision)
    found = linker.link(MENTIONS)
    assert linker.generator.hardware.device.type == "cuda"
    assert [link[0].id for link in found] == [link[0].id for link in expected]
    assert [link[0].score for link in found] == pytest.approx([link[0].score for link in expected], abs=tolerance)


@pytest.mark.parametrize("how", [{"weights": "adapter"}, {"weights": "layers", "workers": 2}])
def test_a_model_that_was_trained_there_links_on_a_cpu(kb_file, tmp_path, how):
    settings = read_settings(
        steps=4, batch_size=8, device="cuda", unrelated_names=1, synonyms={"wrong_names": 2}, **how
    )
    stages.pretrain(load_vocabulary(kb_file), tmp_path / "model", None, settings)
    assert (
        Linker.load(kb_file, tmp_path / "model", device="cpu", mode="generative").link(["heart attacks"])[0].id == "MI"
    )
