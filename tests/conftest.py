import os
import socket

import pytest
import torch
from hypothesis import settings
from tokenizers import ByteLevelBPETokenizer
from transformers import BartConfig, BartForConditionalGeneration

from .helpers import DICTIONARY

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    os.environ["GENBIOEL_CACHE"] = str(folder := tmp_path_factory.mktemp("cache"))
    return folder


@pytest.fixture(scope="session")
def kb_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "terms.txt"
    path.write_text(DICTIONARY, encoding="utf-8")
    return str(path)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """An untrained BART as `transformers` saves it, with no file of ours."""
    folder = tmp_path_factory.mktemp("tiny-bart")
    tokenizer = ByteLevelBPETokenizer()
    words = " " + DICTIONARY.lower().replace("|", " ") + " START END is" * 3
    tokenizer.train_from_iterator([words], 420, 1, False, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = BartConfig(
        vocab_size=tokenizer.get_vocab_size(),
        d_model=32,
        max_position_embeddings=128,
        init_std=0.1,
        **{f"{stack}_{name}": size for name, size in sizes.items() for stack in ("encoder", "decoder")},
    )
    model = BartForConditionalGeneration(config)
    model.final_logits_bias.normal_(std=0.1)
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*_, **__):
        pytest.fail("a connection was opened")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
