from random import Random

import pytest
import torch

from spacy_genbioel import Concept, Linker, load_vocabulary
from spacy_genbioel.generator.format import Passage
from spacy_genbioel.kb.normalize import normalize
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train import stages
from spacy_genbioel.train.batches import Tokenized, collate
from spacy_genbioel.train.example import Example
from spacy_genbioel.train.model import prepare_model, to_transformers
from spacy_genbioel.train.near_misses import with_unrelated_names
from spacy_genbioel.train.settings import SynonymSettings, read_settings
from spacy_genbioel.train.synonyms import SynonymExamples


def test_names_that_share_a_tree_get_the_loss_that_each_has_alone(tiny_model):
    checkpoint = Model.open(tiny_model).checkpoint
    codec, plain = checkpoint.codec, to_transformers(checkpoint, checkpoint.weights())
    examples = [
        Example(Passage("weak heart", "a very "), "Heart Failure", ("Heart Attack", "Heart", "Kidney Failure")),
        Example(Passage("cold"), "Common Cold"),
    ]

    def log_prob(example, name):
        (source, prompt), tokens = codec.encode(example.passage), codec.encode_name(name)
        logits = plain(torch.tensor([source]), decoder_input_ids=torch.tensor([prompt + tokens[:-1]])).logits[0]
        return logits[len(prompt) - 1 :].log_softmax(-1)[range(len(tokens)), tokens].sum()

    rights = [log_prob(one, one.name) for one in examples]
    gaps = torch.stack([rights[0] - log_prob(examples[0], name) for name in examples[0].wrong_names])
    expected = (-sum(rights) - 3 * torch.nn.functional.logsigmoid(gaps / 2).sum()) / 12
    model = prepare_model(checkpoint, read_settings(weights="layers", preference_weight=3), None, False)
    loss = model(**collate([Tokenized.of(one, codec) for one in examples]))["loss"]
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)


def test_a_wrong_name_is_never_one_of_the_right_concept(kb_file):
    kb = load_vocabulary(kb_file)
    source = SynonymExamples(Model.open().indexes(kb), SynonymSettings(wrong_names=2, reworded=0), 0)
    examples = [source(index, Random(index)) for index in range(200)]
    for example in examples:
        owners = [set(map(normalize, one.names)) for one in kb if example.name in one.names]
        assert any(names.isdisjoint(example.wrong_names) for names in owners)
        assert len(set(example.wrong_names)) == len(example.wrong_names) <= 2
    assert any("heart attack" in one.wrong_names for one in examples if one.name == "Heart Failure")


def test_pre_training_against_wrong_names_works_with_one_concept(tmp_path):
    kb = load_vocabulary([Concept("MI", ("Myocardial Infarction", "Heart Attack"))])
    settings = read_settings(steps=2, batch_size=4, synonyms={"wrong_names": 2})
    stages.pretrain(kb, tmp_path / "model", None, settings)
    assert Linker.load(kb, tmp_path / "model").link(["heart attacks"])[0].id == "MI"


def test_an_unrelated_name_shares_no_word_with_the_mention_or_its_name():
    pairs = {"weak kidneys": "Kidney Failure", "bad ticker": "Heart Failure", "pain pill": "Aspirin"}
    examples = [Example(Passage(mention), name) for mention, name in pairs.items()] * 30
    found = {(one.name, one.unrelated_name) for one in with_unrelated_names(examples, 1, Random(0))}
    assert {other for name, other in found if name == "Kidney Failure"} <= {"", "aspirin"}
    assert ("Heart Failure", "aspirin") in found
    assert list(with_unrelated_names(examples, 0, Random(0))) == examples
