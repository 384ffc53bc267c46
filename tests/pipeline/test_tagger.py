import runpy

import pytest
import spacy
from spacy.cli.init_config import fill_config
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from transformers import BertConfig, BertModel, BertTokenizer

from ..helpers import ROOT, genbioel, write

pytest.importorskip("spacy_transformers")

TEXT = "El niño tiene dolor de cabeza y fiebre ."
ENTITIES = [("tiene", "Action"), ("dolor de cabeza", "Concept"), ("fiebre", "Concept")]


def entities(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


@pytest.fixture(
    scope="module",
    params=[{"kernel_sizes": [], "lstm_width": 0}, {"kernel_sizes": []}, {}],
    ids=["crf", "bilstm", "cnn"],
)
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TEXT.replace("cabeza", "cabe ##za").split()]
    BertTokenizer(
        {word: number for number, word in enumerate(words)}, do_lower_case=False, model_max_length=128
    ).save_pretrained(folder / "bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=128, **sizes)).save_pretrained(folder / "bert")
    docs = [spacy.blank("es")(" ".join([TEXT] * count)) for count in (1, 2, 10)]
    for doc in docs:
        doc.ents = [
            Span(doc, at + start, at + end, label)
            for at in range(0, len(doc), 9)
            for start, end, label in ((2, 3, "Action"), (3, 6, "Concept"), (7, 8, "Concept"))
        ]
    DocBin(docs=docs).to_disk(folder / "data.spacy")
    fill_config(folder / "config.cfg", ROOT / "training/tagger/multilingual.cfg")
    model = {"tok2vec.name": str(folder / "bert"), "width": 16, "frozen_layers": -1, **request.param}
    overrides = {f"components.genbioel_tagger.model.{name}": value for name, value in model.items()}
    overrides |= {f"paths.{split}": str(folder / "data.spacy") for split in ("train", "dev")}
    overrides |= {"training.max_steps": 60, "training.optimizer.learn_rate.initial_rate": 0.005}
    train(folder / "config.cfg", folder, overrides=overrides)
    return folder / "model-last"


def test_a_trained_tagger_loads_and_tags_text_of_any_length(trained):
    nlp = spacy.load(trained)
    assert nlp.get_pipe("genbioel_tagger").labels == ("Action", "Concept")
    assert list(map(entities, nlp.pipe([TEXT, "", " ".join([TEXT] * 50), " "]))) == [
        ENTITIES,
        [],
        ENTITIES * 50,
        [],
    ]


def test_entities_that_are_set_stay(trained):
    nlp = spacy.load(trained)
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 5, 6, "BODY", kb_id="X1")], default="missing")
    assert [(ent.text, ent.kb_id_) for ent in nlp(doc).ents if ent.label_ == "BODY"] == [("cabeza", "X1")]
    assert ("fiebre", "Concept") in entities(doc)


def test_the_spanish_example(trained, tmp_path, capsys):
    ontology = write(
        tmp_path / "hp.obo", "[Term]\nid: HP:0002315\nname: Headache\n\n[Term]\nid: HP:0001945\nname: Fever\n"
    )
    rows = "subject_id\tsource_value\tpredicate_id\ttranslation_value\n"
    rows += "HP:0002315\tHeadache\trdfs:label\tDolor de cabeza\nHP:0001945\tFever\trdfs:label\tFiebre\n"
    genbioel("kb", "build", ontology, "--enrich", write(tmp_path / "es.tsv", rows), "-o", tmp_path / "kb")
    runpy.run_path(str(ROOT / "examples/spanish.py"))["main"](str(trained), str(tmp_path / "kb"), TEXT)
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "tiene\tAction\t-",
        "dolor de cabeza\tConcept\tHP:0002315",
        "fiebre\tConcept\tHP:0001945",
    ]
