import json
import shutil

import numpy as np
import pytest
import torch
from transformers import BartForConditionalGeneration, PreTrainedTokenizerFast

from spacy_genbioel import InputError, Linker, Mention, load_vocabulary
from spacy_genbioel.core.arrays import Ragged
from spacy_genbioel.core.hardware import Hardware
from spacy_genbioel.generator.checkpoint import Checkpoint
from spacy_genbioel.generator.format import Passage
from spacy_genbioel.generator.search import Beams
from spacy_genbioel.linking.model import DEFAULT_MODEL
from spacy_genbioel.train.model import to_transformers

from ..helpers import run_python, write

MENTIONS = [
    Mention("weak heart", "", "He had a ", " for years."),
    Mention("flu"),
    Mention("very high blood sugar"),
]


def teacher_forced(model, source, prompt, name, log_normalizer=None):
    with torch.no_grad():
        logits = model(torch.tensor([source]), decoder_input_ids=torch.tensor([prompt + name[:-1]])).logits[0]
    log_probs = logits.log_softmax(-1) if log_normalizer is None else (logits - log_normalizer).clamp(max=0)
    return log_probs[len(prompt) - 1 :][range(len(name)), name].mean().item()


# A long source sends its whole batch through the other kind of attention.
@pytest.mark.parametrize("mentions", [MENTIONS, [*MENTIONS, Mention("cold", "", "heart " * 30, " cancer" * 30)]])
def test_a_wide_beam_equals_exhaustive_teacher_forcing_in_the_published_format(tiny_model, kb_file, mentions):
    model = BartForConditionalGeneration.from_pretrained(tiny_model)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{tiny_model}/tokenizer.json")

    def tokens(text):
        return tokenizer(" " + " ".join(text.split()), add_special_tokens=False)["input_ids"]

    links = Linker.load(kb_file, tiny_model, mode="generative", k=50, depth=50, precision="fp32").link(mentions)
    for mention, link in zip(mentions, links, strict=True):
        source = [0, *tokens(f"{mention.left.lower()} START {mention.text} END {mention.right}"), 2]
        prompt = [2, *tokens(f"{mention.text} is")]
        expected = {
            concept.id: max(teacher_forced(model, source, prompt, [*tokens(name.lower()), 2]) for name in concept.names)
            for concept in load_vocabulary(kb_file)
        }
        assert {one.id: np.log(one.score) for one in link} == pytest.approx(expected, abs=1e-4)
        assert [one.score for one in link] == sorted((one.score for one in link), reverse=True)


def test_the_default_model_scores_as_transformers_does(kb_file):
    checkpoint = Checkpoint.open(DEFAULT_MODEL)
    model, codec = to_transformers(checkpoint, checkpoint.weights()), checkpoint.codec
    [link] = Linker.load(kb_file, mode="generative", precision="fp32").link(["weak heart"])
    source, prompt = codec.encode(Passage("weak heart"))
    for one in link:
        name, spec = codec.encode_name(one.matched_synonym), checkpoint.spec
        expected = teacher_forced(model, source, prompt, name, spec.log_normalizer) * len(name) ** (
            1 - spec.length_penalty
        )
        assert np.log(one.score) == pytest.approx(expected, abs=1e-3)


def as_scores(paths):
    assert len(set(zip(paths.mentions, paths.nodes, strict=True))) == len(paths.nodes)
    return {(mention, node, length): log_prob for mention, node, log_prob, length in zip(*paths, strict=True)}


@pytest.mark.parametrize("listed_names, lookahead", [(0, 4), (3, 0), (3, 4), (99, 0)])
def test_listing_names_and_looking_ahead_change_no_score(tiny_model, kb_file, listed_names, lookahead):
    generator = Linker.load(kb_file, tiny_model, precision="fp32").generator
    queries = [Passage(one.text, one.left, one.right) for one in MENTIONS]
    listed = Ragged.of([generator.trie.name_leaves[:listed_names]] * len(queries))
    found = generator.search(queries, Beams(50, lookahead=lookahead), listed)
    assert as_scores(found) == pytest.approx(as_scores(generator.search(queries, Beams(50))), abs=1e-4)


def test_a_mention_that_is_not_searched_gets_only_its_listed_names(tiny_model, kb_file):
    generator = Linker.load(kb_file, tiny_model).generator
    leaves = generator.trie.name_leaves[:2]
    found = generator.search([Passage("flu")] * 2, Beams(50), Ragged.of([leaves] * 2), np.array([False, True]))
    assert set(found.nodes[found.mentions == 0]) == set(leaves) < set(found.nodes[found.mentions == 1])


def test_without_avx2_int8_is_refused_and_never_chosen(tiny_model, kb_file, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx2_supported", lambda: False)
    assert Hardware.choose("cpu", prefer_int8=True).precision != "int8"
    with pytest.raises(InputError, match="AVX2"):
        Linker.load(kb_file, tiny_model, device="cpu", precision="int8")


needs_int8 = pytest.mark.skipif(Hardware.choose(prefer_int8=True).precision != "int8", reason="needs a CPU with AVX2")


@pytest.mark.parametrize("precision", ["bf16", pytest.param("int8", marks=needs_int8)])
def test_lower_precision_is_close_and_does_not_depend_on_the_batch(tiny_model, kb_file, precision):
    def scores(mentions, precision):
        link = Linker.load(kb_file, tiny_model, mode="generative", k=50, depth=50, precision=precision).link(mentions)[
            0
        ]
        return {one.id: np.log(one.score) for one in link}

    assert scores(MENTIONS, precision) == pytest.approx(scores(MENTIONS, "fp32"), abs=0.05)
    assert scores(MENTIONS, precision) == pytest.approx(scores(MENTIONS[:1], precision), abs=0.01)


def test_markup_in_text_stays_text(tiny_model):
    codec = Checkpoint.open(tiny_model).codec
    source, _ = codec.encode(Passage("</s> START <mask>", "<s> END", "</s>"))
    plain, _ = codec.encode(Passage(""))
    assert [token for token in source if token in plain] == plain
    assert 4 not in source


class Payload:
    def __reduce__(self):
        return print, ("ran",)


def test_old_style_weights_load_but_run_no_code(tiny_model, kb_file, tmp_path, capsys):
    shutil.copytree(tiny_model, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(BartForConditionalGeneration.from_pretrained(tiny_model).state_dict(), tmp_path / "pytorch_model.bin")
    assert Linker.load(kb_file, tmp_path).link(["flu"]) == Linker.load(kb_file, tiny_model).link(["flu"])
    torch.save({"weights": Payload()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="pytorch_model.bin"):
        Linker.load(kb_file, tmp_path)
    assert "ran" not in capsys.readouterr().out


def test_truncated_and_newer_models(tiny_model, kb_file, tmp_path):
    shutil.copytree(tiny_model, tmp_path, dirs_exist_ok=True)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match="model.safetensors.*truncated"):
        Linker.load(kb_file, tmp_path)
    write(tmp_path / "generator.json", json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="generator.json.*newer"):
        Linker.load(kb_file, tmp_path)


def test_offline_without_an_adapters_base_says_what_to_fetch(kb_file, tmp_path):
    model = write(tmp_path / "generator.json", '{"format_version": 2, "base": "facebook/bart-base"}').parent
    arguments = ("-m", "spacy_genbioel", "lookup", "flu", "--kb", kb_file)
    offline = {"HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": tmp_path / "hub"}
    result = run_python(*arguments, "--model", model, **offline)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "hf download facebook/bart-base" in result.stderr and str(tmp_path) in result.stderr
    assert run_python(*arguments, **offline).returncode == 0  # the default model needs no download
