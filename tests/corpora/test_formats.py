import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import InputError
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.reading import InputOptions, input_files, read_corpus, read_documents
from spacy_genbioel.corpora.sentences import taggable
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import PUBTATOR, write

WORDS = st.sampled_from(["dolor", "dolor", "niño", "e\u0301l", "<b>&", "😷", "a|t|b"])
GAPS = st.sampled_from([" ", "  ", "\r\n", "\n", "\t", "\u00a0", "-"])
SUFFIXES = {"brat": "", "bioc": ".xml", "jsonl": ".jsonl", "pubtator": ".pubtator", "spacy": ".spacy"}


@st.composite
def documents(draw):
    text, words = "", []
    for gap, word in draw(st.lists(st.tuples(GAPS, WORDS), min_size=1, max_size=8)):
        text += gap + word
        words.append((len(text) - len(word), len(text)))
    pairs = draw(st.lists(st.tuples(*[st.sampled_from(words)] * 2), min_size=1, max_size=4))
    spans = sorted({(min(pair)[0], max(pair)[1]) for pair in pairs})
    return Document("doc", text, [Annotation(*span, "Concept", (f"C{number}",)) for number, span in enumerate(spans)])


def round_trip(folder, document, format):
    path = folder / f"out{SUFFIXES[format]}"
    write_documents([document], format, path)
    return next(read_documents(input_files(path)[0], InputOptions()))


@pytest.mark.parametrize("format", SUFFIXES)
@given(document=documents())
def test_offsets_survive_a_round_trip(tmp_path_factory, format, document):
    back = round_trip(tmp_path_factory.mktemp(format), document, format)
    assert len(back.text) == len(document.text) and (back.text == document.text or format == "pubtator")
    assert [(n.start, n.end, n.label, n.ids) for n in back.annotations] == [
        (n.start, n.end, n.label, n.ids) for n in document.annotations
    ]


@pytest.mark.parametrize("format", ["brat", "bioc"])
def test_discontinuous_and_overlapping_entities(tmp_path, format):
    notes = [
        Annotation(0, 22, "C", fragments=((0, 5), (16, 22))),
        Annotation(0, 13, "C", fragments=((0, 5), (6, 13))),
        Annotation(0, 5, "C"),
    ]
    back = round_trip(tmp_path, Document("d", "dolor crónico y fuerte", notes), format)
    assert back.annotations == notes
    assert taggable(back) == [Annotation(0, 13, "C")]


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.txt", "\n7|t|Bad headache\r\n7|a|\r\n7\t4\t12\theadache\tDisease\t 25 \r\n7\tCID\t1\t2\r\n"),
        ("a.txt", "7|t|Bad  \n7|a|headache \n7\t4\t12\theadache\tDisease\t25\n"),
        ("a.tsv", "7\r\nBad headache\r\n4\t12\theadache\t25\r\n"),
        ("a.txt", "25\tCephalalgia\theadache\n"),
        (
            "a.csv",
            "ID\tTerm\tGeneral SNOMED ID\tSpecific SNOMED ID\tExample\n1\tHeadache\t25\t26\tBad headache\n",
        ),
        ("7.concept", "7||4|12||Disease||headache||25\n"),
        ("a.jsonl", '{"text": "Bad headache", "spans": [{"start": 4.0, "end": 12, "kb_id": 25}]}'),
    ],
)
def test_corpus_formats_are_recognised(tmp_path, name, text):
    [document] = read_corpus([write(tmp_path / name, text)])
    assert [(gold.mention.text, gold.ids) for gold in gold_mentions(document)] == [("headache", ("25",))]


def test_published_askapatient_files_are_latin_1(tmp_path):
    (tmp_path / "AskAPatient.fold-0.test.txt").write_bytes("1\tx\tnausée\n".encode("latin-1"))
    assert read_corpus([tmp_path])[0].text == "nausée"


def test_wrong_offsets_are_refused(tmp_path):
    with pytest.raises(InputError, match="line 4: the text at 15-27"):
        read_corpus([write(tmp_path / "a.txt", PUBTATOR.replace("16\t28", "15\t27"))])
