import json
import socket

import pytest
import torch
from safetensors.torch import load_file
from transformers import Trainer

from spacy_genbioel import InputError, Linker, load_vocabulary
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.generator.format import Passage
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train import stages
from spacy_genbioel.train.batches import ExampleStream
from spacy_genbioel.train.example import Example
from spacy_genbioel.train.settings import read_settings

from ..helpers import PUBTATOR, ROOT, genbioel, run_python, write

ALL_WEIGHTS = {"weights": "all", "optimizer": "adamw", "precision": "fp32", "batch_size": 8, "max_epochs": 0}


def weights(folder):
    return torch.cat(
        [tensor.flatten().float() for _, tensor in sorted(load_file(folder / "model.safetensors").items())]
    )


def test_fine_tuning_in_the_published_format_teaches_new_mentions(tiny_model, kb_file, tmp_path):
    phrases = {"weak kidneys": "KF", "sweet blood": "DM", "bad ticker": "HF", "pain pill": "ASA"}
    corpus = read_corpus([write(tmp_path / "a.txt", "".join(f"{key}\tx\t{text}\n" for text, key in phrases.items()))])
    settings = read_settings(**ALL_WEIGHTS, steps=200, learning_rate=5e-3, mentions={"share": 1, "wrong_names": 1})
    stages.finetune(load_vocabulary(kb_file), corpus, corpus, tmp_path / "model", tiny_model, settings)
    for name in ("generator.json", "manifest.json"):  # now a plain BART folder, as the published ones are
        (tmp_path / "model" / name).unlink()
    links = Linker.load(kb_file, tmp_path / "model", mode="generative").link(phrases)
    assert [link.id for link in links] == list(phrases.values())
    assert Linker.load(kb_file, tmp_path / "model").calibrated


def test_the_commands_start_from_the_default_model_and_keep_a_record(kb_file, tmp_path):
    config = write(tmp_path / "small.toml", "batch_size = 4")
    common = ("--kb", kb_file, "--config", config, "--max-steps", 2)
    genbioel("pretrain", *common, "-o", tmp_path / "one")
    genbioel(
        "finetune",
        *common,
        "--train",
        write(tmp_path / "notes.txt", PUBTATOR),
        "--model",
        tmp_path / "one",
        "-o",
        tmp_path / "two",
    )
    *_, first, second = json.loads((tmp_path / "two/generator.json").read_text())["training"]
    assert (first["start"], first["data"]["vocabulary"]["sources"]) == ("default", ["terms.txt"])
    assert (second["settings"]["steps"], second["data"]["corpus"]["files"]) == (2, ["notes.txt"])
    learnt = json.loads((tmp_path / "two/manifest.json").read_text())["learnt_from"]
    assert [learnt[part][-1] for part in ("generator", "word_vectors", "priors", "ranker")] == [second["data"]] * 4
    assert learnt["word_vectors"][-2] == first["data"] != learnt["ranker"][-2]
    assert (tmp_path / "two/ranker.json").read_text() != (tmp_path / "one/ranker.json").read_text()
    assert Linker.load(kb_file, tmp_path / "two").link(["heart attacks"])[0].id == "MI"
    assert not list(tmp_path.glob("*.checkpoints"))


def test_a_run_repeats_under_its_seed_and_resumes_after_a_kill(tiny_model, kb_file, tmp_path, monkeypatch):
    def pretrain(name, **changes):
        settings = read_settings(steps=6, save_steps=2, batch_size=4, rank=4, max_epochs=0, dropout=0.1, **changes)
        stages.pretrain(load_vocabulary(kb_file), tmp_path / name, tiny_model, settings)
        return weights(tmp_path / name)

    step, seen = Trainer.training_step, []

    def fragile_step(self, *arguments, **options):
        seen.append(self.state.global_step)
        if len(seen) == 4:
            raise KeyboardInterrupt
        return step(self, *arguments, **options)

    whole = pretrain("whole")
    assert not torch.equal(whole, pretrain("other", seed=1))
    monkeypatch.setattr(Trainer, "training_step", fragile_step)
    with pytest.raises(KeyboardInterrupt):
        pretrain("resumed")
    assert not (tmp_path / "resumed").exists()
    with pytest.raises(InputError, match="other settings"):
        pretrain("resumed", seed=1)
    assert torch.equal(pretrain("resumed"), whole)
    assert seen == [0, 1, 2, 3, 2, 3, 4, 5]


def test_bad_settings_are_named(tmp_path):
    with pytest.raises(InputError, match="a.toml: mentions.targt: no such setting"):
        read_settings(write(tmp_path / "a.toml", "[mentions]\ntargt = 1"))


@pytest.mark.parametrize("config", sorted((ROOT / "training/configs").rglob("*.toml")), ids=lambda path: path.stem)
def test_the_recipes_configs_are_valid(config):
    settings = read_settings(config)
    assert settings.deepspeed is None or settings.deepspeed.is_file()


WORKER = """
import functools, os, sys
from pathlib import Path
from spacy_genbioel.cli import main
from spacy_genbioel.train.model import NameModel

forward = NameModel.forward

@functools.wraps(forward)
def counting(self, input_ids, **rest):
    with Path(sys.argv[-1] + os.environ["RANK"]).open("a") as log:
        print(len(input_ids), input_ids.sum().item(), file=log)
    return forward(self, input_ids, **rest)

NameModel.forward = counting
main()
"""


def test_two_deepspeed_processes_split_the_data_and_match_one(tiny_model, kb_file, tmp_path):
    pytest.importorskip("deepspeed")
    shared = 'weights = "all"\noptimizer = "adamw"\nprecision = "fp32"\ndevice = "cpu"\nbatch_size = 8\nwarmup = 0\n'
    arguments = ("pretrain", "--kb", kb_file, "--model", tiny_model, "--max-steps", 4)
    genbioel(*arguments, "--config", write(tmp_path / "one.toml", shared), "-o", tmp_path / "one")
    config = write(tmp_path / "two.toml", shared + f"deepspeed = '{ROOT}/training/configs/deepspeed/zero2.json'")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = (
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        2,
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        port,
    )
    worker = write(tmp_path / "worker.py", WORKER)
    result = run_python(
        *launch,
        worker,
        *arguments,
        "--config",
        config,
        "-o",
        tmp_path / "two",
        DS_ACCELERATOR="cpu",
        GLOO_SOCKET_IFNAME="lo",
    )
    assert result.returncode == 0, result.stderr[-3000:]
    batches = [(tmp_path / f"two{rank}").read_text().splitlines() for rank in (0, 1)]
    assert batches[0] != batches[1] and [line.split()[0] for line in batches[0] + batches[1]] == ["4"] * 8
    one, two = weights(tmp_path / "one"), weights(tmp_path / "two")
    moved = (one - weights(ROOT / tiny_model)).norm()
    assert moved > 0.1 and (one - two).norm() < moved / 100


def test_annotations_that_agree_settle_their_wording(tiny_model, kb_file, tmp_path):
    rows = ["KF pee trouble", *["HF heart attack"] * 2, "DM aspirin", "BC lump", "OC lump", *["CT cold"] * 3]
    corpus = read_corpus([write(tmp_path / "a.txt", "".join(row.replace(" ", "\tx\t", 1) + "\n" for row in rows))])
    settings = read_settings(steps=1, batch_size=2, rank=2, word_vector_epochs=0)
    stages.finetune(load_vocabulary(kb_file), corpus, [], tmp_path / "model", tiny_model, settings)
    Linker.load(kb_file, tmp_path / "model").save(tmp_path / "saved")
    linker = Linker.load(kb_file, tmp_path / "saved/model")
    assert [link.id for link in linker.link(["Pee trouble", "heart attack", "aspirin"])] == ["KF", "HF", "ASA"]
    assert all(len(link) > 1 for link in linker.link(["lump", "cold"]))
    assert len(Linker.load({"KF": "Knee fracture", "X": "Dysuria"}, tmp_path / "model").link(["pee trouble"])[0]) == 2
    assert "trouble" not in (tmp_path / "model/precedents.json").read_text()


def test_workers_deal_each_example_once():
    codec, names = Model.open().checkpoint.codec, [f"name {number}" for number in range(512)]
    sources = [(lambda index, rng: Example(Passage(names[index]), names[index]), 1)]
    stream = ExampleStream(sources, codec, read_settings(steps=256, batch_size=2, workers=2))
    batches = [[stream[2 * step], stream[2 * step + 1]] for worker in (0, 1) for step in range(worker, 256, 2)]
    dealt = sorted(one.source for batch in batches for one in batch)
    assert dealt == sorted(codec.encode(Passage(name)).source for name in names)


def test_a_run_with_workers_repeats(tiny_model, kb_file, tmp_path):
    settings = read_settings(steps=4, batch_size=4, rank=4, max_epochs=0, workers=2, word_vector_epochs=0)
    for name in ("one", "two"):
        stages.pretrain(load_vocabulary(kb_file), tmp_path / name, tiny_model, settings)
    assert torch.equal(weights(tmp_path / "one"), weights(tmp_path / "two"))
