import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_genbioel import InputError

from ..helpers import write

TEXT = "No fever. Mother has epilepsy. Possible asthma. Sans cough. Has a rash."
EXPECTED = ["absent", "family", "possible", "absent", "present"]
PATTERNS = [{"label": "SIGN", "pattern": word} for word in "fever epilepsy asthma cough rash".split()]


def pipeline(ruler="entity_ruler", **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(ruler).add_patterns(PATTERNS)
    nlp.add_pipe("genbioel_assertion", config={"cues": {"absent_before": ["sans"]}} | config)
    return nlp


def assertions(spans):
    return [span._.assertion for span in spans]


def test_assertions_survive_what_links_do():
    nlp = pipeline()
    doc = nlp(TEXT)
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    copies = [doc, stored, pickle.loads(pickle.dumps(doc)), Doc(nlp.vocab).from_bytes(doc.to_bytes())]
    copies += [pickle.loads(pickle.dumps(nlp))(TEXT), *nlp.pipe([TEXT] * 2, n_process=2, batch_size=1)]
    assert [assertions(copy.ents) for copy in copies] == [EXPECTED] * 7
    assert assertions(Doc.from_docs([doc, doc]).ents) == EXPECTED * 2
    assert assertions(doc[3:].as_doc(copy_user_data=True).ents) == EXPECTED[1:]
    assert doc[0:1]._.assertion is None and not nlp("").ents
    doc.ents[0]._.assertion = "present"
    assert doc.ents[0]._.assertion == "present"


def test_span_groups_beside_one_of_sentences():
    nlp = pipeline("span_ruler")
    doc = nlp.make_doc(TEXT)
    doc.spans["sections"] = [doc[:]]
    assert assertions(nlp(doc).spans["ruler"]) == EXPECTED


def test_a_saved_pipeline_holds_its_cues(tmp_path):
    cues = write(tmp_path / "cues.toml", 'absent_before = ["sans"]')
    for _ in range(2):
        pipeline(cues=str(cues)).to_disk(tmp_path / "saved")
    cues.unlink()
    assert assertions(spacy.load(tmp_path / "saved")(TEXT).ents) == EXPECTED
    with pytest.raises(InputError, match="cues.toml"):
        pipeline(cues=str(cues))(TEXT)


def test_bad_settings_are_refused_at_once():
    with pytest.raises(InputError, match="'absent' is not a kind of cue"):
        pipeline(cues={"absent": ["sans"]})
    with pytest.raises(InputError, match="language"):
        pipeline(language="fr")
