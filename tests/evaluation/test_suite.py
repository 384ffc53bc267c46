import csv
import json
import lzma

import pytest

from benchmarks import suite, tfidf
from spacy_genbioel import Concept, InputError, load_vocabulary
from training.datasets import DATASETS

CONCEPTS = [
    {"concept_id": "A", "canonical_name": "Cold Temperature", "aliases": ["Cold"]},
    {"concept_id": "B", "canonical_name": "cold", "aliases": []},
    {"concept_id": "C", "canonical_name": "Heart Failure", "aliases": []},
]


def test_tfidf_takes_the_nearest_name_and_a_canonical_one_in_a_tie(tmp_path):
    kb = load_vocabulary(CONCEPTS)
    texts = ["COLD", "failing heart", "zzz", "cold temperatures"]
    assert tfidf.kept_nearest_concepts(kb, texts, tmp_path) == ["B", "C", None, "A"]
    assert tfidf.kept_nearest_concepts(load_vocabulary([Concept("Z", ("cold",))]), texts, tmp_path)[0] == "Z"


@pytest.mark.parametrize("split", ["dev", "test"])
def test_figures_their_mean_and_only_a_dev_split_s_errors(tmp_path, tiny_model, capsys, split):
    for name, gold in ("craft-mondo", "CAA"), ("codiesp", "C"):
        spans = [{"start": 0, "end": 13, "label": "X", "kb_id": kb_id} for kb_id in gold]
        notes = [{"id": str(place), "text": "Heart Failure.", "spans": [span]} for place, span in enumerate(spans)]
        for file, records in (DATASETS[name].files[split], notes), (DATASETS[name].vocabulary, CONCEPTS):
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(lzma.compress("\n".join(map(json.dumps, records)).encode()))
    output = tmp_path / "out"
    suite.main(tmp_path, split, tiny_model, only=["codiesp,craft-mondo"], output=output, baselines=tmp_path / "kept")

    assert "| Mean of 2 | 4 | 66.7 | 66.7 | 100.0 | 66.7 |" in capsys.readouterr().out
    assert json.loads((output / "figures.json").read_text())["sets"]["craft-mondo"]["recall_at_1"] == 1 / 3
    if split == "test":
        assert [path.name for path in output.iterdir()] == ["figures.json"]
    else:
        [row] = csv.DictReader((output / "errors-craft-mondo.tsv").read_text().splitlines(), delimiter="\t")
        assert (row["count"], row["gold_names"], row["kb_id"]) == ("2", "Cold Temperature", "C")


def test_a_set_with_no_such_split_is_refused(tmp_path):
    with pytest.raises(InputError, match="ukb has no dev split"):
        suite.main(tmp_path, only=["ukb"])
