import shutil

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from spacy_genbioel import InputError, Linker, load_vocabulary
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.train import stages
from spacy_genbioel.train.settings import read_settings

from ..helpers import write

SLANG = {"zork": "KF", "blee": "DM", "quux": "HF", "frob": "ASA", "wibb": "BC"}
TRAINING_WORDS, DEV_WORDS = "bad some new my old the big odd".split(), "more her his a that sad low".split()


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *SLANG]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def phrases(path, words):
    return read_corpus(
        [write(path, "".join(f"{key}\tx\t{word} {text}\n" for text, key in SLANG.items() for word in words))]
    )


def settings(**changes):
    """Neither the generator nor the word vectors learn anything, so only the classifier can."""
    return read_settings(steps=1, batch_size=2, rank=2, learning_rate=1e-9, word_vector_epochs=0, **changes)


@pytest.fixture(scope="module")
def trained(tiny_model, tiny_encoder, kb_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classified")
    train, dev = phrases(folder / "train.txt", TRAINING_WORDS), phrases(folder / "dev.txt", DEV_WORDS)
    own = settings(classifier={"epochs": 150, "encoder": tiny_encoder, "learning_rate": 5e-3})
    stages.finetune(load_vocabulary(kb_file), train, dev, folder / "model", tiny_model, own)
    return folder / "model"


def ids(kb, model):
    return [link.id for link in Linker.load(kb, model).link(f"awful {text}" for text in SLANG)]


def test_it_teaches_hybrid_mode_and_is_saved_with_the_linker(trained, kb_file, tmp_path):
    assert ids(kb_file, trained) == list(SLANG.values())
    Linker.load(kb_file, trained).save(tmp_path)
    assert ids(tmp_path / "kb", tmp_path / "model") == list(SLANG.values())


def test_further_training_keeps_its_concepts(trained, kb_file, tmp_path):
    kb, more = load_vocabulary(kb_file), read_corpus([write(tmp_path / "a.txt", "CC\tx\tsniffles\n")])
    stages.pretrain(kb, tmp_path / "one", trained, settings())
    stages.finetune(kb, more, [], tmp_path / "two", tmp_path / "one", settings(classifier={"epochs": 1}))
    assert ids(kb_file, tmp_path / "two") == list(SLANG.values())


def test_it_stays_out_of_another_vocabulary_even_with_the_same_ids(trained, tmp_path):
    shutil.copytree(trained, tmp_path / "plain", ignore=shutil.ignore_patterns("classifier", "manifest.json"))
    other = {"KF": "fever", "DM": "cough"}
    assert Linker.load(other, trained).link(["fevers"]) == Linker.load(other, tmp_path / "plain").link(["fevers"])


def test_it_needs_mentions_to_be_weighed_on(tiny_model, kb_file, tmp_path):
    train, own = phrases(tmp_path / "a.txt", TRAINING_WORDS), settings(classifier={"epochs": 1})
    with pytest.raises(InputError, match="classifier.*dev corpus"):
        stages.finetune(load_vocabulary(kb_file), train, [], tmp_path / "model", tiny_model, own)
