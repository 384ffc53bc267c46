import csv
import json
import shutil

import pytest
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from ..helpers import ROOT, genbioel, write

CORPUS = """\
1|t|heart attack, aspirin, gout, breast or ovarian cancer, renal failure, odd
1\t0\t12\theart attack\tDisease\tOMIM:410
1\t14\t21\taspirin\tChemical\tKF
1\t23\t27\tgout\tDisease\tABSENT
1\t29\t53\tbreast or ovarian cancer\tDisease\tBC|OC\tbreast cancer|ovarian cancer
1\t55\t68\trenal failure\tDisease\tKF
1\t57\t68\tnal failure\tDisease\tKF
1\t70\t73\todd\tDisease\t-1
"""


@pytest.fixture
def evaluate(tmp_path, tiny_model, kb_file):
    corpus = write(tmp_path / "corpus.txt", CORPUS)
    return lambda *options: genbioel("evaluate", corpus, "--kb", kb_file, "--model", tiny_model, *options).stdout


def test_strict_counts_every_mention_with_an_id(evaluate, tmp_path):
    training = write(tmp_path / "train.txt", "KF\tx\trenal failure\n")
    report = json.loads(evaluate("--json", "--errors", tmp_path / "errors.tsv", "--train", training))
    assert (report["mentions"], report["correct_at_1"], report["recall_at_1"]) == (6, 4, 4 / 6)
    assert (report["outside_vocabulary"], report["dropped"]["no_id"]) == (1, 1)
    sizes = {name: group["mentions"] for name, group in report["subpopulations"].items()}
    assert sizes == {
        "single_word": 2,
        "multi_word": 4,
        "not_direct_match": 4,
        "unseen_mention": 5,
        "unseen_concept": 3,
        "top_100": 3,
    }
    assert sum(group["mentions"] for group in report["by_similarity"].values()) == 6
    errors = list(csv.DictReader((tmp_path / "errors.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["mention"], row["left"][-8:]) for row in errors] == [
        ("aspirin", "attack, "),
        ("gout", "spirin, "),
    ]


def test_paper_splits_composites_and_says_what_it_dropped(evaluate):
    report = json.loads(evaluate("--json", "--protocol", "paper"))
    assert (report["mentions"], report["correct_at_1"]) == (4, 3)
    assert "2 overlapping, 1 outside vocabulary" in evaluate("--protocol", "paper")


def test_several_runs_give_a_mean_and_a_sample_deviation(tmp_path, tiny_model, kb_file):
    tokenizer = Tokenizer.from_file(f"{tiny_model}/tokenizer.json")
    gold = write(tmp_path / "gold.txt", "KF\tx\tweak kidneys\nKF\tx\turemia\nBC\tx\ta lump\n")
    arguments = ["evaluate", gold, "--kb", kb_file]
    for favourite in "kidney failure", "breast cancer":  # what each model says of every mention
        folder = shutil.copytree(tiny_model, tmp_path / favourite)
        weights = load_file(folder / "model.safetensors")
        weights["final_logits_bias"][0, tokenizer.encode(f" {favourite}").ids] += 30
        (folder / "model.safetensors").write_bytes(save(weights))
        arguments += ["--model", folder]
    assert "recall@1 over 2 runs: 50.0 ± 23.6" in genbioel(*arguments, "--mode", "generative").stdout


def counts(gold, predicted):
    figures = json.loads(genbioel("score-ner", gold, predicted, "--json").stdout)
    return [figures[name] for name in ("correct", "incorrect", "partial", "spurious", "missing")], figures["f1"]


def test_score_ner(tmp_path):
    write(tmp_path / "gold.txt", "aa bb cc dd ee\nff gg\n")
    gold = write(tmp_path / "gold.ann", "T1\tA 0 2;3 5\taa bb\nT2\tA 6 8\tcc\nT3\tB 9 14\tdd ee\nT4\tA 15 17\tff\n")
    predicted = write(tmp_path / "out.ann", "T1\tA 0 5\taa bb\nT2\tB 6 8\tcc\nT3\tB 9 11\tdd\nT4\tA 18 20\tgg\n")
    assert counts(gold, predicted) == ([1, 1, 1, 1, 1], 1.5 / 4)


TASK = ROOT.parent / "shared/data/ehealthkd-2021"


@pytest.mark.skipif(not TASK.exists(), reason="needs the eHealth-KD 2021 data")
def test_score_ner_agrees_with_the_official_scorer():
    assert counts(TASK / "test/output.ann", TASK / "baseline-output/output.ann") == (
        [228, 29, 52, 416, 626],
        pytest.approx(0.30602, abs=1e-5),
    )
