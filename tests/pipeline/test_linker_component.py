import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_genbioel import InputError

from ..helpers import ruled_pipeline, run_python, write

PATTERNS = {"heart attack": "DISEASE", "weak kidneys": "DISEASE", "aspirin": "CHEMICAL"}
TEXT = "After a heart attack and weak kidneys he took aspirin"


@pytest.fixture(scope="module")
def config(tiny_model, kb_file):
    return {"kb": kb_file, "model": tiny_model, "precision": "fp32"}


@pytest.fixture(scope="module")
def nlp(config):
    return ruled_pipeline(PATTERNS, **config)


def links(doc):
    return [(ent._.kb_id, [(one.id, round(one.score, 3)) for one in ent._.kb_candidates]) for ent in doc.ents]


def test_extensions_and_native_field(nlp):
    ent = nlp(TEXT).ents[0]
    assert (ent._.kb_id, ent.kb_id_, ent._.kb_ids, ent._.kb_ents) == ("MI", "MI", ["MI"], [("MI", 1.0)])
    assert ent._.kb_candidates[0][:3] == ("MI", "Myocardial Infarction", "Heart Attack")
    ent._.kb_id = "HF"
    assert (ent.doc.ents[0].kb_id_, ent.doc.ents[0]._.kb_candidates) == ("HF", [])


def test_declined_and_untried_entities(config):
    _, declined, untried = ruled_pipeline(PATTERNS, **config, threshold=1.0, labels=["DISEASE"])(TEXT).ents
    assert (declined.kb_id_, declined._.kb_id, declined._.kb_ents) == (
        "NIL",
        None,
        [],
    ) and declined._.kb_candidates
    assert (untried.kb_id_, untried._.kb_id, untried._.kb_candidates) == ("", None, [])


def test_links_survive_serialising_joining_and_cutting(nlp):
    doc = nlp(TEXT)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    copies = [
        next(DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)),
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        Doc.from_docs([nlp("Nothing here."), doc]),
        doc[1:].as_doc(copy_user_data=True),
    ]
    assert [links(copy) for copy in copies] == [links(doc)] * len(copies)


def test_a_saved_pipeline_needs_nothing_else(config, tmp_path, monkeypatch, no_network):
    own = {
        "kb": shutil.copy(config["kb"], tmp_path),
        "model": str(shutil.copytree(config["model"], tmp_path / "model")),
    }
    nlp = ruled_pipeline(PATTERNS, **config | own)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(own["model"])
    (tmp_path / "terms.txt").unlink()
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "empty"))
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    assert links(spacy.load(tmp_path / "saved")(TEXT)) == links(nlp(TEXT))
    assert not (tmp_path / "empty").exists()


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_processes(nlp, tmp_path, method):
    nlp.to_disk(tmp_path / "saved")
    script = f"""
import multiprocessing, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy.load({str(tmp_path / "saved")!r})
    torch.randn(500, 500).exp()  # starts OpenMP's threads
    docs = [nlp({TEXT!r}), *nlp.pipe([{TEXT!r}] * 4, n_process=2, batch_size=1)]
    print({{tuple(ent._.kb_candidates[0].id for ent in doc.ents) for doc in docs}})
"""
    result = run_python(write(tmp_path / "script.py", script))
    assert result.stdout.strip() == str({tuple(ent._.kb_id for ent in nlp(TEXT).ents)}), result.stderr


def test_threads_and_batches_agree(nlp):
    texts = [TEXT, "", "weak kidneys", "No entities"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(map(links, pool.map(nlp, texts))) == list(map(links, nlp.pipe(texts, batch_size=5)))


def test_two_linkers_keep_each_others_links(config, tmp_path):
    nlp = ruled_pipeline(PATTERNS, **config, labels=["DISEASE"])
    drugs = str(write(tmp_path / "drugs.txt", "RX1||aspirin"))
    nlp.add_pipe("genbioel_linker", "drugs", config=config | {"kb": drugs, "labels": ["CHEMICAL"]})
    assert [ent._.kb_candidates[0].id for ent in nlp(TEXT).ents[::2]] == ["MI", "RX1"]


@pytest.mark.parametrize(
    "preset, overwrite, expected", [("MINE", False, "MINE"), ("MINE", True, "ASA"), ("NIL", False, "ASA")]
)
def test_preset_ids(config, preset, overwrite, expected):
    nlp = ruled_pipeline(PATTERNS, **config, overwrite=overwrite)
    doc = nlp.make_doc("aspirin")
    doc.ents = [Span(doc, 0, 1, "CHEMICAL", kb_id=preset)]
    assert nlp(doc).ents[0]._.kb_id == expected


def test_overlapping_spans_each_have_a_link(config, tmp_path):
    kb = write(tmp_path / "kb.csv", "id,name,type\nCC,cold,disease\nCT,cold,weather\nCS,cold sore,disease\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("genbioel_linker", config=config | {"kb": str(kb), "spans_key": "sc"})
    doc = nlp.make_doc("cold sore")
    doc.spans["sc"] = [Span(doc, 0, 1, "DISEASE"), Span(doc, 0, 1, "WEATHER"), Span(doc, 0, 2, "DISEASE")]
    spans = nlp(doc).spans["sc"]
    assert [span._.kb_id for span in spans] == [span._.kb_candidates[0].id for span in spans] == ["CC", "CT", "CS"]


def test_replaced_entities_have_no_stale_link(nlp):
    doc = nlp(TEXT)
    doc.ents = [Span(doc, 2, 4, "DISEASE")]
    assert links(doc) == [(None, [])]


def test_a_linker_without_an_ner(config):
    nlp = spacy.blank("en")
    nlp.add_pipe("genbioel_linker", config=config)
    assert nlp(TEXT).ents == ()
    assert nlp.analyze_pipes()["problems"]["genbioel_linker"] == ["doc.ents"]


def test_labels_that_nothing_gives(config):
    with pytest.warns(UserWarning, match="GENE.*CHEMICAL.*DISEASE"):
        ruled_pipeline(PATTERNS, **config, labels=["GENE"])(TEXT)


def test_bad_settings_fail_early_and_missing_files_at_first_use(config):
    for settings, message in (({"treshold": 0.5}, "treshold"), ({"device": "cuda:99"}, "cuda:99")):
        with pytest.raises(ValueError, match=message):
            ruled_pipeline(PATTERNS, **config | settings)
    nlp = ruled_pipeline(PATTERNS, **config | {"kb": "missing.obo"})
    with pytest.raises(InputError, match="missing.obo"):
        nlp.initialize()


def test_a_long_text_with_many_mentions(nlp):
    nlp.max_length = 2_000_000
    doc = nlp.make_doc(("DM " + "x" * 96 + " ") * 10_000 + "Dermatomyositis (DM) is DM")
    doc.ents = [Span(doc, token.i, token.i + 1, "DISEASE") for token in doc if token.text == "DM"]
    assert [ent.kb_id_ for ent in nlp.get_pipe("genbioel_linker")(doc).ents] == ["DERM"] * 10_002


def test_evaluate_takes_alternate_ids_and_ignores_leaked_gold(nlp):
    gold = nlp.make_doc("heart attack or aspirin")
    gold.ents = [Span(gold, 0, 2, "DISEASE", kb_id="410"), Span(gold, 3, 4, "CHEMICAL", kb_id="KF")]
    scores = nlp.evaluate([Example(gold.copy(), gold)])
    assert (scores["nel_recall_at_1"], scores["nel_micro_f"]) == (0.5, 0.5)


def test_the_entry_point_is_light():
    code = "import spacy, sys; spacy.blank('en'); print([m for m in sys.modules if m.startswith('spacy_genbioel.')])"
    assert run_python("-c", code).stdout.strip() == "['spacy_genbioel.pipeline', 'spacy_genbioel.pipeline.factories']"
