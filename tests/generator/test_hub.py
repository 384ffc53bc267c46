"""Fetching models, from a stand-in for the hub that fills a real cache layout."""

import hashlib
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest
from huggingface_hub import constants

from spacy_genbioel import InputError, Linker, load_vocabulary
from spacy_genbioel.core.output import writing_folder
from spacy_genbioel.generator import hub
from spacy_genbioel.generator.hub import find_model, revision_of
from spacy_genbioel.train import stages
from spacy_genbioel.train.settings import read_settings

LATEST = "a" * 40
BART = "facebook/bart-base"


class Hub:
    def __init__(self, cache, files):
        self.cache, self.files, self.is_online, self.asked = cache, files, True, []

    def download(self, name, revision, allow_patterns):
        self.asked.append(revision)
        if not self.is_online:
            raise ConnectionError
        repository = self.cache / f"models--{name.replace('/', '--')}"
        snapshot = repository / "snapshots" / (LATEST if revision == "main" else revision)
        if revision == "main":
            (repository / "refs").mkdir(parents=True, exist_ok=True)
            (repository / "refs/main").write_text(LATEST)
        for path in self.files.rglob("*"):
            inner = path.relative_to(self.files)
            if path.is_file() and any(fnmatch(inner.as_posix(), pattern) for pattern in allow_patterns):
                (snapshot / inner).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, snapshot / inner)
        return str(snapshot)


@pytest.fixture
def remote(tmp_path, monkeypatch, tiny_model, no_network):
    remote = Hub(tmp_path / "cache", Path(tiny_model))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(remote.cache))
    monkeypatch.setattr(hub, "snapshot_download", remote.download)
    return remote


@pytest.mark.parametrize("lost", ["tokenizer.json", "config.json", "model.safetensors"])
def test_what_a_cache_lacks_is_fetched_once(remote, kb_file, lost):
    (find_model("lab/bart") / lost).unlink()
    assert Linker.load(kb_file, "lab/bart").link(["aspirin"])[0].id == "ASA"
    remote.asked.clear()
    assert (find_model("lab/bart") / lost).exists() and not remote.asked


def test_offline_a_part_of_a_model_says_what_to_fetch(remote):
    remote.download(BART, revision_of(BART), ["model.safetensors"])
    remote.is_online = False
    with pytest.raises(InputError, match=f"hf download {BART} --revision {revision_of(BART)}"):
        find_model(BART)


def test_the_default_base_is_pinned_but_another_revision_serves_offline(remote, capsys):
    remote.download(BART, "main", ["*"])
    remote.is_online = False
    assert find_model(BART).name == LATEST and LATEST in capsys.readouterr().err
    remote.is_online = True
    assert find_model(BART).name == revision_of(BART) != LATEST


def test_every_file_in_a_manifest_is_fetched_and_no_other(remote, tmp_path):
    listed = ["adapter.safetensors", "table[1].npy", "part/manifest.json", "part/vectors.npy"]
    remote.files = tmp_path / "ours"
    with writing_folder(remote.files, "model") as folder:
        with writing_folder(folder / "part", "part") as part:
            (part / "vectors.npy").write_text("x")
        for name in listed[:2]:
            (folder / name).write_text("x")
    (remote.files / "figure.png").write_text("x")
    (find_model("lab/ours") / "part/vectors.npy").unlink()
    folder = find_model("lab/ours")
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == {*listed, "manifest.json"}

    for root in folder, remote.files:
        (root / "table[1].npy").unlink()
    with pytest.raises(InputError, match=r"lacks table\[1\].npy"):
        find_model("lab/ours")


def test_a_damaged_file_in_the_hubs_cache_is_named(remote):
    weights = find_model("lab/bart") / "model.safetensors"
    content = weights.read_bytes()
    weights.symlink_to(weights.rename(remote.cache / hashlib.sha256(content).hexdigest()))
    assert find_model("lab/bart") == weights.parent
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(InputError, match="model.safetensors: is damaged"):
        find_model("lab/bart")


def test_an_adapter_on_a_hub_model_is_saved_alone_and_goes_on_training(remote, kb_file, tmp_path):
    kb, settings = load_vocabulary(kb_file), read_settings(steps=2, batch_size=2, rank=2, word_vector_epochs=0)
    stages.pretrain(kb, tmp_path / "one", "lab/bart", settings)
    stages.pretrain(kb, tmp_path / "two", tmp_path / "one", settings)
    assert [path.name for path in (tmp_path / "two").glob("[am]*.safetensors")] == ["adapter.safetensors"]
    linker = Linker.load(kb, tmp_path / "two", precision="fp32")
    linker.save(tmp_path / "saved")
    assert Linker.load(kb, tmp_path / "saved/model", precision="fp32").link(["flu"]) == linker.link(["flu"])
