import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import InputError
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.reading import InputOptions, read_corpus, read_documents
from spacy_genbioel.corpora.sentences import taggable
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import PUBTATOR, write
from .helpers import blank, mentions, read

WORDS = st.sampled_from(["dolor", "dolor", "niño", "e\u0301l", "<b>&", "😷", "a|t|b"])
GAPS = st.sampled_from([" ", "  ", "\r\n", "\n", "\t", "\u00a0", "-"])
SUFFIXES = {
    "brat": "",
    "bioc": ".xml",
    "bioc-json": ".json",
    "jsonl": ".jsonl",
    "pubtator": ".pubtator",
    "spacy": ".spacy",
}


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
    write_documents([document], format, path, get_tokenizer=blank)
    return next(read_documents(path, InputOptions()))


@pytest.mark.parametrize("format", SUFFIXES)
@given(document=documents())
def test_offsets_survive_a_round_trip(tmp_path_factory, format, document):
    back = round_trip(tmp_path_factory.mktemp(format), document, format)
    assert len(back.text) == len(document.text) and (back.text == document.text or format == "pubtator")
    assert [(n.start, n.end, n.label, n.ids) for n in back.annotations] == [
        (n.start, n.end, n.label, n.ids) for n in document.annotations
    ]


@pytest.mark.parametrize("format", ["brat", "bioc", "bioc-json", "jsonl"])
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
        ("a.csv", "Export\n\nTerm;General SNOMED ID;Example\nheadache;25.0;\n"),
        ("a.json", '[\n {"text": "headache",\n  "spans": [{"start": 0, "end": 8, "kb_id": "25"}]}\n]'),
        ("a.txt", "\n\ufeff7|t|headache\n7\t0\t8\theadache\tDisease\t25\n"),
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


@pytest.mark.parametrize(
    "field, ids",
    [
        ("D1|OMIM:2", ("D1", "OMIM:2")),
        (" D1+D2|-1", ("D1", "D2")),
        ("10,11;12", ("10", "11", "12")),
        ("CD8+|CD3+", ("CD8+", "CD3+")),
        ("672(UniProt:P1;Homoid:5);675(Tax:9606)", ("672", "675")),
        ("c|DEL|12_14|", ("c|DEL|12_14|",)),
        ("|SUB|G|12|D", ("|SUB|G|12|D",)),
        ("HGVS:c.5+1G>A;CorrespondingGene:9", ("HGVS:c.5+1G>A;CorrespondingGene:9",)),
    ],
)
def test_pubtators_ids_are_split_as_its_corpora_join_them_and_kept_as_they_came(tmp_path, field, ids):
    [document], _ = read(write(tmp_path / "a.txt", f"1|t|Gout\n1\t0\t4\tGout\tX\t{field}\n"))
    assert document.annotations[0].ids == ids
    write_documents([document], "bioc", tmp_path / "a.xml")
    assert read(tmp_path / "a.xml")[0][0].annotations[0].id_field == field.strip()
    write_documents([document], "jsonl", tmp_path / "a.jsonl")
    assert read(tmp_path / "a.jsonl")[0][0].annotations[0].ids == ids


@pytest.mark.parametrize(
    "keys, ids",
    [
        ({"kb_id": "CD8+"}, ("CD8+",)),
        ({"kb_id": "1,2-diol"}, ("1,2-diol",)),
        ({"kb_id": "D1|D2"}, ("D1", "D2")),
        ({"kb_id": 0}, ("0",)),
        ({"kb_ids": "D12"}, ("D12",)),
        ({"kb_id": "a|b", "kb_ids": ["a|b", 7]}, ("a|b", "7")),
        ({"kb_id": "NIL"}, ()),
    ],
)
def test_ids_in_json_lines(tmp_path, keys, ids):
    record = {"text": "Gout", "passages": [], "spans": [{"start": 0, "end": 4} | keys]}
    assert mentions(read(write(tmp_path / "a.jsonl", json.dumps(record, sort_keys=True)))[0][0]) == [("Gout", ids)]


def test_full_text_pubtator(tmp_path):
    text = "9|front|Gout\n9|abstract|\n9|t|Methods\n9|paragraph|In mice.\n9\t17\t21\tmice\tSpecies\t10090\n"
    [document], faults = read(write(tmp_path / "a.txt", text))
    assert not faults and mentions(document) == [("mice", ("10090",))]
    assert [passage.kind for passage in document.passages] == ["front", "abstract", "title", "paragraph"]
    assert read(write(tmp_path / "b.txt", "id|title|text\n"))[0][0].text == "id|title|text\n"


@pytest.mark.parametrize("key", ["NCBI Gene", "NCBI Gene identifier", "NCBI Taxonomy", "Identifier", "MESH"])
def test_the_infons_that_hold_ids(tmp_path, key):
    note = f'<infon key="NCBI Homologene">5</infon><infon key="{key}">7;8</infon><location offset="0" length="3"/>'
    passage = f"<passage><offset>0</offset><text>p53</text><annotation>{note}<text>p53</text></annotation></passage>"
    [document], _ = read(write(tmp_path / "a.xml", f"<collection><document>{passage}</document></collection>"))
    assert mentions(document) == [("p53", ("7", "8"))]


PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article><Journal><Title>Gut</Title></Journal>
 <ArticleTitle><i>H. pylori</i> and Ca<sup>2+</sup>.</ArticleTitle>
 <Abstract><AbstractText Label="AIM">To treat
   ulcers.</AbstractText><AbstractText Label="RESULTS">None.</AbstractText>
  <CopyrightInformation>Ours</CopyrightInformation></Abstract></Article>
 <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><Article><ArticleTitle>No id</ArticleTitle></Article></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>12</PMID><Article><ArticleTitle/><VernacularTitle>Gota</VernacularTitle></Article>
</MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>13</PMID><Book><BookTitle>Reviews</BookTitle></Book>
 <Abstract><AbstractText>Rickets.</AbstractText></Abstract></BookDocument></PubmedBookArticle>
<DeleteCitation><PMID>14</PMID></DeleteCitation>
</PubmedArticleSet>"""


def test_pubmed(tmp_path):
    (tmp_path / "baseline.xml.gz").write_bytes(gzip.compress(PUBMED.encode()))
    documents, faults = read(tmp_path / "baseline.xml.gz")
    assert len(faults) == 1 and "document 2 has no PMID" in faults[0]
    assert not write_documents(documents, "pubtator", tmp_path / "out")
    assert (tmp_path / "out").read_text() == (
        "11|t|H. pylori and Ca2+.\n11|a|AIM: To treat ulcers. RESULTS: None.\n\n"
        "12|t|Gota\n12|a|\n\n13|t|Reviews\n13|a|Rickets.\n\n"
    )


JATS = """<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<article-id pub-id-type="pmc">5</article-id><article-id pub-id-type="pmid">21</article-id>
<title-group><article-title>On <italic>gout</italic></article-title></title-group>
<contrib-group><contrib>Parkinson</contrib></contrib-group><abstract><p>It hurts.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Results</title><p>IL-1&beta; rose<xref ref-type="bibr">3</xref>
<inline-formula><mml:math><mml:mi>x</mml:mi></mml:math></inline-formula>in<fig><caption><p>A toe.</p></caption></fig>
men.</p><table-wrap><table><tr><td>urate</td><td>9</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref><article-title>Cited</article-title></ref></ref-list></back></article>"""


@pytest.mark.parametrize("name", ["a.nxml", "a.xml", "a"])
def test_jats(tmp_path, name):
    [document], faults = read(write(tmp_path / name, JATS))
    assert not faults and document.id == "21"
    assert document.text == "On gout\nIt hurts.\nResults\nIL-1β rose in\nA toe.\nmen.\nurate 9"
    assert [passage.kind for passage in document.passages[:4]] == ["title", "abstract", "heading", "paragraph"]


def test_articles_as_pmc_serves_them(tmp_path):
    article = JATS.partition("\n")[2].replace("&beta;", "").replace('"pmid"', '"other"')
    documents, _ = read(write(tmp_path / "a.xml", f"<pmc-articleset>{article * 2}</pmc-articleset>"))
    assert [document.id for document in documents] == ["PMC5", "PMC5"]


def test_a_brat_pair_with_capital_suffixes(tmp_path):
    write(tmp_path / "A.TXT", "gout"), write(tmp_path / "A.ANN", "T1\tX 0 4\tgout")
    for path in tmp_path, tmp_path / "A.TXT":
        assert list(map(mentions, read(path)[0])) == [[("gout", ())]]
