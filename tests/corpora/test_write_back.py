"""Linking a corpus changes only its links."""

import json
import re
from dataclasses import replace
from xml.etree.ElementTree import canonicalize, parse

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.writing import write_documents

from ..helpers import PUBTATOR, write
from .helpers import blank, linked, mentions, read, relinked, with_found

WORDS = st.lists(st.sampled_from(["gout", "niño", "😷", "IL-1β", "a<b&c", "x|t|y"]), min_size=1, max_size=5)
NAMES = st.text("abcXY_", min_size=1, max_size=3).map("x-".__add__)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=4,
)
EXTRAS = st.dictionaries(NAMES, JSON, max_size=2)


def word_spans(text, shift=0):
    return [(word.start() + shift, word.end() + shift, word[0]) for word in re.finditer(r"\S+", text)]


def new_ids(path):
    documents, faults = read(path)
    assert not faults
    return all(note.ids == (f"NEW:{n}",) for one in documents for n, note in enumerate(one.annotations))


@st.composite
def pubtator_files(draw):
    lines = [""] * draw(st.integers(0, 1))
    for name in draw(st.lists(st.sampled_from(["1", "2"]), min_size=1, max_size=3)):
        texts = [" ".join(words) for words in draw(st.lists(WORDS, min_size=1, max_size=4))]
        lines += [f"{name}|{kind}|{text}" for kind, text in zip(["t", "a", "fig", "t"], texts, strict=False)]
        for start, end, word in word_spans(" ".join(texts)):
            ids = draw(st.sampled_from([" D1+D2", "1;2,3", "-1", "p|SUB|V|1|M"]))
            lines.append(f"{name}\t{start}\t{end}\t{word}\tX\t{ids}" + draw(st.sampled_from(["", "\ta|b", "\t\t0.9"])))
            lines += draw(st.lists(st.just(f"{name}\tCID\tD1\tD2"), max_size=1))
        lines += [""] * draw(st.integers(0, 2))
    return draw(st.sampled_from(["\n", "\r\n"])).join(lines)


@given(text=pubtator_files())
def test_pubtator(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("pubtator")
    documents, faults = read(write(folder / "in.txt", text))
    assert not faults and not write_documents(documents, "pubtator", folder / "out")
    assert (folder / "out").read_bytes() == text.encode()
    assert not write_documents(map(relinked, documents), "pubtator", folder / "out") and new_ids(folder / "out")
    before, after = (re.sub(r"(\tX\t)[^\t\r\n]*", r"\1", one) for one in (text, (folder / "out").read_bytes().decode()))
    assert before == after


@st.composite
def json_records(draw):
    text = " ".join(draw(WORDS))
    spans = [{"start": start, "end": end, "kb_id": "CD8+"} | draw(EXTRAS) for start, end, _ in word_spans(text)]
    return {"id": draw(JSON), "text": text, "spans": spans} | draw(EXTRAS)


@given(records=st.lists(json_records(), min_size=1, max_size=3))
def test_json_lines(tmp_path_factory, records):
    folder = tmp_path_factory.mktemp("jsonl")
    documents, faults = read(write(folder / "in.jsonl", "\n".join(map(json.dumps, records))))
    assert not faults and not write_documents(map(relinked, documents), "jsonl", folder / "out.jsonl")
    assert new_ids(folder / "out.jsonl")
    after = list(map(json.loads, (folder / "out.jsonl").read_text().splitlines()))
    for span in (span for record in after for span in record["spans"]):
        assert span.pop("score") == 0.5 and span.pop("kb_ids") and span.pop("candidates") and span.pop("text")
        span["kb_id"] = "CD8+"
    assert json.dumps(after) == json.dumps(records)
    write_documents(documents, "jsonl", folder / "out.jsonl")
    assert list(map(json.loads, (folder / "out.jsonl").read_text().splitlines())) == records


@st.composite
def bioc_collections(draw):
    measure = draw(st.sampled_from([len, lambda text: len(text.encode())]))
    infons = st.dictionaries(NAMES, st.sampled_from(["", "é <b>", " 1 "]), max_size=2)

    def block(offset):
        text, notes = " ".join(draw(WORDS)), []
        for start, _, word in word_spans(text):
            location = {"offset": offset + measure(text[:start]), "length": measure(word)}
            own = draw(infons) | {"type": "X", "MESH": "D1"}
            notes.append({"id": f"T{offset + start}", "infons": own, "locations": [location], "text": word})
        relation = {"id": "R1", "infons": draw(infons), "nodes": [{"refid": notes[0]["id"], "role": "Cause"}]}
        node = {"infons": draw(infons), "offset": offset, "text": text, "annotations": notes, "relations": [relation]}
        return node, offset + measure(text) + draw(st.integers(0, 3))

    documents = []
    for number in range(draw(st.integers(1, 2))):
        passages, offset = [], draw(st.sampled_from([0, 40]))
        for has_sentences in draw(st.lists(st.booleans(), min_size=1, max_size=3)):
            node, following = block(offset)
            empty = {"infons": {}, "offset": offset, "annotations": [], "relations": []}
            passages.append(empty | {"sentences": [node]} if has_sentences else node | {"sentences": []})
            offset = following
        documents.append({"id": str(number), "infons": draw(infons), "passages": passages, "annotations": []})
        documents[-1]["relations"] = []
    return {"source": "Lab", "date": "2020", "key": "a.key", "infons": draw(infons), "documents": documents}


def without_links(node):
    if isinstance(node, dict):
        return {key: without_links(value) for key, value in node.items() if key not in ("MESH", "score")}
    return list(map(without_links, node)) if isinstance(node, list) else node


@given(collection=bioc_collections())
def test_bioc_with_offsets_in_characters_or_bytes(tmp_path_factory, collection):
    folder = tmp_path_factory.mktemp("bioc")
    documents, faults = read(write(folder / "in.json", json.dumps(collection, indent=1)))
    blocks = [one for doc in collection["documents"] for p in doc["passages"] for one in p["sentences"] or [p]]
    assert not faults and [text for one in documents for text, _ in mentions(one)] == [
        word for block in blocks for word in block["text"].split()
    ]
    assert not write_documents(documents, "bioc", folder / "same.xml")
    assert not write_documents(map(relinked, read(folder / "same.xml")[0]), "bioc", folder / "linked.xml")
    assert not write_documents(read(folder / "linked.xml")[0], "bioc-json", folder / "out.json")
    assert new_ids(folder / "out.json")
    assert without_links(json.loads((folder / "out.json").read_text())) == without_links(collection)


BIOC = """<collection a="b"><source>S</source><date/><key>k</key><infon key="licence">CC</infon>
<document><id>7</id><!-- checked -->
<passage><infon key="type">title</infon><offset>0</offset><text>Él, α &amp; β</text></passage>
<passage><infon key="n">1</infon><infon key="n">2</infon><offset>13</offset><text>γ gout</text><own x="1"/>
{}<relation id="R"><infon key="r">CID</infon></relation></passage></document>
</collection>"""
GOUT = '<annotation id="0">{}<location offset="16" length="4"/><text>gout</text></annotation>'


def test_bioc_xml_keeps_what_the_standard_lacks_and_an_ners_score(tmp_path):
    before = '<infon key="score">0.9</infon>'
    after = before + '<infon key="identifier">NEW:0</infon><infon key="kb_score">0.5</infon>'
    documents, _ = read(write(tmp_path / "in.xml", BIOC.format(GOUT.format(before))))
    assert write_documents(map(relinked, documents), "bioc", tmp_path / "out.xml") == {"XML comments": 1}
    assert canonicalize(from_file=tmp_path / "out.xml") == canonicalize(BIOC.format(GOUT.format(after)))


def test_found_entities_go_into_their_passage_with_its_kind_of_offsets(tmp_path):
    [document], _ = read(write(tmp_path / "in.xml", BIOC.format("")))
    write_documents([with_found(document, "gout")], "bioc", tmp_path / "out.xml")
    passage = parse(tmp_path / "out.xml").findall("document/passage")[1]
    assert passage.find("annotation/location").attrib == {"offset": "16", "length": "4"}
    assert passage[-1].tag == "relation"


DOCUMENT = {"id": 7, "pmid": 7, "passages": [{"offset": 0, "text": "gout", "infons": {"year": 2020}}]}


@pytest.mark.parametrize(
    "contents",
    [
        [{"PubTator3": [DOCUMENT, DOCUMENT]}],
        [[{"source": "A", "documents": [DOCUMENT]}, {"source": "B", "documents": [DOCUMENT]}]],
        [[DOCUMENT, DOCUMENT]],
        [DOCUMENT, DOCUMENT],
    ],
)
def test_bioc_json_keeps_its_shape(tmp_path, contents):
    documents, faults = read(write(tmp_path / "in.json", "\n".join(map(json.dumps, contents))))
    assert not faults and [(one.id, one.text) for one in documents] == [("7", "gout")] * 2
    assert not write_documents(documents, "bioc-json", tmp_path / "out.json")
    text = (tmp_path / "out.json").read_text()
    assert list(map(json.loads, text.splitlines() if len(contents) > 1 else [text])) == contents


@given(words=WORDS, ending=st.sampled_from(["\n", "\r\n"]), mark=st.sampled_from(["", "\ufeff"]), data=st.data())
def test_brat(tmp_path_factory, words, ending, mark, data):
    folder, text, lines = tmp_path_factory.mktemp("brat"), mark + " ".join(words), []
    for number, (start, end, word) in enumerate(word_spans(text.lstrip("\ufeff"), len(mark))):
        lines.append(f"T{number}0\tX {start} {end}\t{word}")
        others = ["A{0}\tNegated T{0}0", "#{0}\tAnnotatorNotes T{0}0\té", "R{0}\tCauses Arg1:T00 Arg2:T{0}0\t"]
        others += ["E{0}\tX:T{0}0" + ending + "N{0}\tReference E{0} A:1\tOld", "N{0}5\tReference T{0}0 B:2\t"]
        lines += [line.format(number) for line in data.draw(st.lists(st.sampled_from(others), unique=True))]
    annotations = "".join(line + ending for line in data.draw(st.permutations(lines)))
    write(folder / "a.txt", text)
    documents, faults = read(write(folder / "a.ann", annotations))
    assert not faults and sorted(text for text, _ in mentions(documents[0])) == sorted(words)
    assert not write_documents(documents, "brat", folder / "same")
    assert (folder / "same/a.ann").read_bytes() == annotations.encode()
    assert not write_documents(map(relinked, documents), "brat", folder / "out") and new_ids(folder / "out")
    assert (folder / "out/a.txt").read_bytes() == text.encode()
    after = (folder / "out/a.ann").read_bytes().decode()
    assert re.sub(r"(?m)^N.*\n", "", after) == re.sub(r"(?m)^N.*\n", "", annotations)
    keys = [line.split("\t")[0] for line in after.splitlines()]
    assert len(keys) == len(set(keys))


def brat_pair(folder):
    folder.mkdir()
    write(folder / "annotation.conf", "[entities]\n")
    write(folder / "a.txt", "No left or right gout")
    lines = "T7\tX 3 7;17 21\tleft gout\nE1\tX:T7\nN1\tReference E1 A:1\tGout\nA1\tNegated E1\n#1\tNote A1\tsure?"
    write(folder / "a.ann", lines)
    return folder


def test_brat_events_and_settings(tmp_path):
    [document], faults = read(brat_pair(tmp_path / "in"))
    assert not faults and mentions(document) == [("left gout", ("A:1",))]
    document.annotations = [linked(document.annotations[0], "B1", "C:2")]
    write_documents([document], "brat", tmp_path / "out")
    lines = (tmp_path / "out/a.ann").read_text().splitlines()
    assert (lines[2], lines[-1]) == ("N1\tReference E1 KB:B1\tName", "N2\tReference T7 C:2\tName")
    assert (tmp_path / "out/annotation.conf").read_text() == "[entities]\n"


def test_ignored_spans_take_what_hangs_on_them_and_say_so(tmp_path):
    [document], _ = read(brat_pair(tmp_path / "in"), ignore_spans=True)
    lost = write_documents([with_found(document, "gout")], "brat", tmp_path / "out")
    assert lost == {f"{what} of what was replaced": 1 for what in ("events", "attributes", "notes")}
    assert (tmp_path / "out/a.ann").read_text() == "T1\tFound 17 21\tgout\nN2\tReference T1 NEW:0\tName\n"


def test_brats_mention_is_the_very_text_and_never_crosses_a_line(tmp_path):
    document = Document("a", "a\tb c\r\nd\u2028e", [Annotation(0, 3, "X"), Annotation(4, 10, "X")])
    write_documents([document], "brat", tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text() == "T1\tX 0 3\ta\tb\nT2\tX 4 5;7 8;9 10\tc d e\n"


def tagged_doc(words, in_group):
    count = len(words)
    doc = Doc(spacy.vocab.Vocab(), words, tags=["NN"] * count, heads=[0] * count, deps=["dep"] * count)
    doc.ents = [Span(doc, 0, 1, "X", kb_id="OLD")]
    doc.spans["sections"] = [Span(doc, 0, count, "History", span_id="s1")]
    doc.spans["sections"].attrs["by"] = "rule"
    if in_group:
        doc.spans["sc"] = [Span(doc, 0, 1, "X", kb_id="OLD"), Span(doc, 0, count, "Y")]
    doc.cats, doc.user_data["id"], doc.user_data["ward"] = {"urgent": 0.5}, 7, "B"
    return doc


def docs_of(path):
    return list(DocBin().from_disk(path).get_docs(spacy.vocab.Vocab()))


@given(words=WORDS, in_group=st.booleans())
def test_docbin(tmp_path_factory, words, in_group):
    folder, doc = tmp_path_factory.mktemp("docbin"), tagged_doc(words, in_group)
    DocBin(docs=[doc], store_user_data=True).to_disk(folder / "in.spacy")
    documents = map(relinked, read(folder / "in.spacy")[0])
    assert not write_documents(documents, "spacy", folder / "out.spacy", get_tokenizer=blank)
    [after] = docs_of(folder / "out.spacy")
    assert new_ids(folder / "out.spacy") and after.ents[0].kb_id_ == "NEW:0"
    before_json, after_json = (re.sub(r'"kb_id": "\w*:?\d?"', "", json.dumps(one.to_json())) for one in (doc, after))
    assert before_json == after_json
    assert (after.user_data["id"], after.user_data["ward"]) == (7, "B")
    assert (after.spans["sections"].attrs, after.spans["sections"][0].id_) == ({"by": "rule"}, "s1")


def test_entities_that_are_found_in_a_docbin_keep_its_tokens(tmp_path):
    DocBin(docs=[tagged_doc(["bad", "gout/pain"], False)], store_user_data=True).to_disk(tmp_path / "in.spacy")
    [document], _ = read(tmp_path / "in.spacy", ignore_spans=True)
    lost = write_documents([with_found(document, "gout")], "spacy", tmp_path / "out.spacy")
    [doc] = docs_of(tmp_path / "out.spacy")
    assert [(span.text, span.kb_id_, span[0].tag_) for span in doc.ents] == [("gout/pain", "NEW:0", "NN")]
    assert lost == {"spans that were widened to whole tokens": 1}


def test_a_composites_ids_come_back_from_a_docbin(tmp_path):
    write_documents([Document("a", "gout", [linked(Annotation(0, 4), "A", "B")])], "spacy", tmp_path / "a.spacy")
    assert mentions(read(tmp_path / "a.spacy")[0][0]) == [("gout", ("A", "B"))]


def test_files_that_lack_a_last_blank_line_are_kept_apart(tmp_path):
    (tmp_path / "in").mkdir()
    write(tmp_path / "in/a.txt", "1|t|Gout"), write(tmp_path / "in/b.txt", "1|t|Rash\r\n1|a|Red\r\n1\tCID\t1\t2\r\n")
    first, second = read(tmp_path / "in")[0]
    write_documents([first, with_found(second, "Red")], "pubtator", tmp_path / "out")
    expected = "1|t|Gout\n\n1|t|Rash\r\n1|a|Red\r\n1\t5\t8\tRed\tFound\tNEW:0\r\n1\tCID\t1\t2\r\n"
    assert (tmp_path / "out").read_bytes() == expected.encode()


def test_between_formats_what_is_lost_is_counted(tmp_path):
    def lost(path, format):
        return write_documents(read(path)[0], format, tmp_path / "out")

    brat = {"annotation ids": 1, "events": 1, "attributes": 1, "notes": 1}
    assert lost(brat_pair(tmp_path / "in"), "jsonl") == brat
    assert lost(tmp_path / "in", "pubtator") == brat | {"gaps in discontinuous spans": 1}
    assert not lost(tmp_path / "in", "table")
    assert lost(write(tmp_path / "a.txt", PUBTATOR + "1\tCID\tA\tB\n"), "bioc") == {"relations": 1}
    assert lost(write(tmp_path / "a.xml", BIOC.format(GOUT.format(""))), "jsonl") == {
        "relations": 1,
        "infons": 1,
        "annotation ids": 1,
        "breaks between passages": 1,
        "collection headers": 1,
    }
    record = {"text": "a\nb", "ward": 1, "spans": [{"start": 0, "end": 1, "kb_id": "1,2", "negated": True}]}
    assert sorted(lost(write(tmp_path / "a.jsonl", json.dumps(record)), "pubtator")) == [
        "ids that hold a separator, and will be split when read",
        "other keys of documents",
        "other keys of spans",
        "texts whose tabs, line breaks or control characters became spaces",
    ]
    assert lost(write(tmp_path / "a.csv", "id,age,text\n1,70,gout\n"), "jsonl") == {"cells of other columns": 1}


def test_a_spans_score_is_its_linked_concepts(tmp_path):
    notes = [linked(Annotation(0, 4), "A"), linked(Annotation(0, 2))]
    document = replace(Document("a", "gout"), annotations=notes)
    for format in "jsonl", "bioc", "tsv":
        write_documents([document], format, tmp_path / format)
    assert [span["score"] for span in json.loads((tmp_path / "jsonl").read_text())["spans"]] == [0.5, None]
    assert [infon.text for infon in parse(tmp_path / "bioc").findall(".//infon[@key='score']")] == ["0.5"]
    assert [line.split("\t")[7] for line in (tmp_path / "tsv").read_text().splitlines()] == ["score", "0.50", ""]
