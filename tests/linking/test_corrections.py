"""What a reviewer decides overrules the model, however the file was saved."""

import json
import pickle
import shutil

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from spacy_genbioel import Concept, InputError, Linker, load_vocabulary
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.linking.corrections import read_corrections, wording_key
from spacy_genbioel.linking.link import Link
from spacy_genbioel.linking.model import Model

from ..helpers import genbioel, ruled_pipeline, write

HEADER = "mention,kb_id,kb_name,verdict\n"
NUMBERED = {
    "007": "Macrocephaly",
    "012": "Seizure",
    "12": "Rash",
    "250.00": "Plain diabetes",
    "410.10": "Anterior infarct",
    "1E5": "Marker",
    "900000000000207008": "Core module",
    "-5": "-ve swab",
}


@pytest.fixture(scope="module")
def model():
    return Model.open()


@pytest.fixture
def reviewed(tmp_path, kb_file, model):
    def load(rows, **settings):
        return Linker.load(kb_file, model, corrections=write(tmp_path / "reviewed.csv", HEADER + rows), **settings)

    return load


@pytest.fixture(scope="module")
def numbered():
    return load_vocabulary(NUMBERED)


def decisions(path, kb):
    return {one.wording: (one.accepted, set(one.rejected), one.is_no_mention) for one in read_corrections([path], kb)}


def ids(linker, *texts):
    return [link.ids for link in linker.link(texts)]


def in_text(linker, text, *spans):
    return [link.id for link in linker.link_spans(text, [(text.rindex(s), text.rindex(s) + len(s), "") for s in spans])]


@pytest.mark.parametrize("mode", ["hybrid", "generative"])
def test_verdicts_win_in_every_mode(reviewed, mode):
    rows = (
        "bad ticker,HF,,accept\naspirin,KF,Aspirin,accept\nheart attack,MI,,reject\ncold,,,no mention\n++,DM,,accept\n"
    )
    linker = reviewed(rows + "sugar and pump trouble,DM|HF,,accept\n", mode=mode, threshold=0, k=10)
    ticker, aspirin, attack, cold, signs, both, other = linker.link(
        ["Bad-Ticker", "ASPIRIN", "Heart attack", "Cold", "++", "sugar and pump trouble", "myocardial infarction"]
    )
    assert (ticker.ids, ticker[0].canonical_name, ticker[0].score) == (("HF",), "Heart Failure", 1)
    assert (aspirin.id, signs.id, both.ids, other.id) == ("KF", "DM", ("DM", "HF"), "MI")
    assert attack and "MI" not in [one.id for one in attack]
    assert cold == Link()
    assert [link.verdict for link in (ticker, attack, cold, other)] == ["accept", "", "no mention", ""]


@pytest.mark.parametrize(
    "one, other",
    [("MS", "ms"), ("Mg", "mg"), ("AIDS", "aids"), ("CD4+", "CD4-"), ("CD4", "CD4-"), ("m/s", "ms"), ("-ve", "ve")]
    + [("ER- PR+", "ER+ PR-"), ("BMI > 30", "BMI < 30"), ("HER2− tumour", "HER2 tumour"), ("HIV (-)", "HIV")],
)
def test_case_and_signs_keep_wordings_apart(one, other):
    assert wording_key(one) != wording_key(other)


@pytest.mark.parametrize(
    "one, other",
    [("Cold", "cold"), ("ASTHMA", "asthma"), ("TYPE II DM", "type 2 dm"), ("Sjögren", "sjogren"), ("IL-6", "IL 6")]
    + [("heart\n attack.", "Heart-attack"), ("diabetes - type 1", "diabetes, type 1"), ("TNF-α", "TNF alpha")],
)
def test_spelling_that_means_nothing_does_not(one, other):
    assert wording_key(one) == wording_key(other)


def test_a_document_s_own_definition_wins_over_a_short_form_s_correction(reviewed):
    linker = reviewed("DM,DERM,,accept\nsugar sickness,DM,,accept\nWK,KF,,accept\n")
    assert in_text(linker, "She has DM.", "DM") == ["DERM"]
    assert in_text(linker, "She has diabetes mellitus (DM). Her DM is mild.", "DM") == ["DM"]
    assert in_text(linker, "She has sugar sickness (SS). Her SS is mild.", "SS") == ["DM"]
    assert in_text(linker, "She has wobbly knees (WK). Her WK are mild.", "WK") == ["KF"]


def test_corrections_reach_the_parts_of_a_composite(reviewed):
    text = "breast and ovarian cancer"
    assert ids(reviewed("ovarian cancer,KF,,accept\n"), text) == [("BC", "KF")]
    for rows in ("ovarian cancer,OC,,reject\n", f"{text},OC,,reject\n"):
        [link] = reviewed(rows, threshold=0).link([text])
        assert "OC" not in [one.id for one in link] and link.ids == ("BC",)


def test_an_edit_needs_no_verdict_and_an_untouched_row_decides_nothing(tmp_path, kb_file):
    rows = "a1,HF,Aspirin,\nb1,HF,,\nc1,,Aspirin,\nd1,ASA,Aspirin,\ne1,,,\nf1,GONE,Retired name,\ng1,,,accept\n"
    rows += "h1,BC,Breast Cancer|Ovarian Cancer,\ni1,BC|OC,Breast Cancer|Ovarian Cancer,\nj1,410,,accept\n,,,accept\n"
    assert decisions(write(tmp_path / "r.csv", HEADER + rows), load_vocabulary(kb_file)) == {
        "a1": (("HF",), set(), False),
        "b1": (("HF",), set(), False),
        "c1": ((), {"ASA"}, False),
        "g1": ((), set(), True),
        "h1": (("BC",), set(), False),
        "j1": (("MI",), set(), False),
    }


def test_faults_are_named_by_row_without_the_text(tmp_path, kb_file):
    first = write(tmp_path / "a.csv", HEADER + "secret one,HF,,accept\nsecret two,MI,,reject\nsecret 3,,,no mention\n")
    rows = (
        "Secret One,KF,,accept\nsecret two,MI,,accept\nsecret 3,MI,,accept\nsecret,secret,,accept\nsecret,MI,,secret\n"
    )
    second = write(tmp_path / "b.csv", HEADER + rows + ",MI,,accept\nsecret,MI,Aspirin,reject\nsecret one,HF,,accept\n")
    with pytest.raises(InputError) as caught:
        read_corrections([first, second], load_vocabulary(kb_file))
    faults = sorted(str(caught.value).replace(f"{tmp_path}/", "").splitlines())
    causes = [f"conflicts with a.csv, row {row}" for row in (2, 3, 4)]
    causes += ["the vocabulary has no concept", "the verdict must be", "has no mention", "the id was edited"]
    assert len(faults) == len(causes) and "secret" not in "".join(faults).lower()
    assert all(
        fault.startswith(f"b.csv, row {row}: {cause}")
        for row, (fault, cause) in enumerate(zip(faults, causes, strict=True), 2)
    )


def test_files_that_hold_no_review_say_so(tmp_path, numbered):
    with pytest.warns(UserWarning, match="corrects nothing"):
        assert not read_corrections(
            [write(tmp_path / "r.csv", f"score,{HEADER}1,fit,012,Seizure,\n1,x,007,,")], numbered
        )
    for content, cause in [("a,b\n1,2\n", "no header"), ("<!DOCTYPE html>", "Download"), ('{"spans": 1}', "line 1")]:
        with pytest.raises(InputError, match=cause):
            read_corrections([write(tmp_path / "r.csv", content)], numbered)
    with pytest.raises(InputError, match="must be JSON Lines"):
        read_corrections([write(tmp_path / "r.json", "[{}]")], numbered)
    with pytest.raises(InputError, match="gone.csv: cannot be read"):
        read_corrections([tmp_path / "gone.csv"], numbered)


@pytest.mark.filterwarnings("ignore:.*read as windows-1252")
@pytest.mark.parametrize("mark, encoding", [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_file_as_excel_saves_it(tmp_path, numbered, mark, encoding):
    rows = [
        "Reviewed in May|||",
        "Mention|KB_ID|kb_name|Verdict ",
        "große Stirn|7|Macrocephaly|Accept",
        "edited|7|Rash|ACCEPT ",
        "|||",
        "fit|12|Seizure|",
        "fits|12|Seizure|accepted",
        "spots|12|Rash|accept",
        "sugar|250||accept",
        f"front|{'410,1' if mark == ';' else '410.1'}||accept",
        "mark|1.00E+05|Marker|accept",
        "core|9E+17|Core module|Reject",
        "'=swab|'-5|'-ve swab|accept",
        "n/a|||No_Mention",
    ]
    (path := tmp_path / "r.csv").write_bytes("\r\n".join(rows).replace("|", mark).encode(encoding))
    accepted = {"große Stirn": "007", "edited": "007", "fits": "012", "spots": "12", "sugar": "250.00"}
    accepted |= {"front": "410.10", "mark": "1E5", "=swab": "-5"}
    assert decisions(path, numbered) == {text: ((one,), set(), False) for text, one in accepted.items()} | {
        "core": ((), {"900000000000207008"}, False),
        "n/a": ((), set(), True),
    }


@pytest.mark.parametrize("row, cause", [("x,12,Marker,accept", "012, 12 alike"), ("x,9E+17,,accept", "rounded")])
def test_a_number_that_could_be_several_ids_is_not_guessed(tmp_path, numbered, row, cause):
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        read_corrections([write(tmp_path / "r.csv", HEADER + row)], numbered)


def test_a_workbook_with_two_mapped_columns_and_a_user_s_own_verdicts(tmp_path, numbered):
    book = Workbook()
    book.active.append(["account", "verdict", *(f"{name}_{n}" for n in (2, 3) for name in HEADER.strip().split(","))])
    book.active.append([10**17, "guilty", "big head", 7, None, "accept", "fit", "012", "Seizure", "reject"])
    book.save(path := tmp_path / "r.xlsx")
    assert decisions(path, numbered) == {"big head": (("007",), set(), False), "fit": ((), {"012"}, False)}


def test_rows_from_link_keep_composites_together_and_definitions_apart(tmp_path, kb_file):
    rows = [
        "document,start,end,text,label,kb_id,name,score,verdict",
        "1,40,42,DM,,DM,Diabetes Mellitus,0.99,accept",
        "1,0,17,diabetes mellitus,,DM,Diabetes Mellitus,0.99,",
        "1,19,21,DM,,DM,Diabetes Mellitus,0.99,",
        "2,0,15,dermatomyositis,,DERM,Dermatomyositis,0.99,",
        "2,17,19,DM,,DERM,Dermatomyositis,0.99,accept",
        "2,30,36,tumors,,BC,Breast Cancer,0.5,accept",
        "2,30,36,tumors,,OC,Ovarian Cancer,0.5,accept",
        "2,30,36,tumors,,KF,Kidney Failure,0.5,reject",
    ]
    assert decisions(write(tmp_path / "r.tsv", "\n".join(rows).replace(",", "\t")), load_vocabulary(kb_file)) == {
        "diabetes mellitus": (("DM",), set(), False),
        "dermatomyositis": (("DERM",), set(), False),
        "tumors": (("BC", "OC"), {"KF"}, False),
    }


def test_edits_to_json_lines_from_link(tmp_path, kb_file):
    words = "aspirin; heart attack; heart failure; kidney failure; breast cancer; dermatomyositis; Tuesday".split("; ")
    text = "; ".join(words) + ". Sugar diabetes (SD)."
    spans = [{"start": text.index(word), "end": text.index(word) + len(word)} for word in [*words, "SD"]]
    source = write(tmp_path / "in.jsonl", json.dumps({"text": text, "spans": spans}))
    record = json.loads(genbioel("link", source, "--kb", kb_file, "--format", "jsonl").stdout)
    edits = [{"kb_id": "KF"}, {"kb_ids": ["HF", "DM"]}, {"kb_id": None}, {"verdict": "reject"}]
    edits += [{"kb_id": "OC", "kb_ids": ["OC"]}, {}, {"kb_id": "CC"}, {"verdict": "accept"}]
    record["spans"] = [span | edit for span, edit in zip(record["spans"], edits, strict=True)]
    path = write(tmp_path / "reviewed.jsonl", json.dumps(record))
    assert {text: one[0] or one[1] for text, one in decisions(path, load_vocabulary(kb_file)).items()} == {
        "aspirin": ("KF",),
        "heart attack": ("HF", "DM"),
        "heart failure": {"HF"},
        "kidney failure": {"KF"},
        "breast cancer": ("OC",),
        "Tuesday": ("CC",),
        "Sugar diabetes": ("DM",),
        "SD": ("DM",),
    }
    assert [note.ids for note in read_corpus([path])[0].annotations[:3]] == [("KF",), ("HF", "DM"), ()]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from(["012", "accept", "reject", "a (b)", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("id"), inner),
    max_leaves=5,
)
KEYS = st.sampled_from("text start end kb_id kb_ids verdict candidates score fragments label".split())


@pytest.mark.filterwarnings("ignore:.*corrects nothing")
@given(st.lists(st.dictionaries(KEYS, JSON, min_size=4), max_size=4), JSON)
def test_any_json_is_read_or_named(tmp_path_factory, numbered, spans, text):
    path = write(tmp_path_factory.getbasetemp() / "any.jsonl", json.dumps({"text": text, "spans": spans}))
    try:
        assert all(one.accepted in ((), ("012",), ("007",)) for one in read_corrections([path], numbered))
    except InputError as error:
        assert "any.jsonl, line 1" in str(error)


def test_a_wording_that_means_something_outside_the_types_gets_no_link(tmp_path, model):
    path = write(tmp_path / "r.csv", "mention,kb_id\nfits,012\nconvulsion,210\n")
    kb = [Concept("012", ("Convulsion",), types=("sign",)), Concept("210", ("ASA",), types=("drug",))]
    assert ids(Linker.load(kb, model, types="sign", corrections=path), "fits", "convulsion") == [("012",), ()]


def test_they_are_saved_with_a_pipeline_and_never_cached(tmp_path, kb_file, tiny_model, cache):
    path = write(tmp_path / "r.csv", HEADER + "zorbitis,HF,,accept\nAspirin,ASA,,reject\ncold,,,no mention\n")
    labels = dict.fromkeys(["zorbitis", "Aspirin", "cold"], "X")
    ruled_pipeline(labels, kb=kb_file, model=tiny_model, corrections=str(path)).to_disk(tmp_path / "first")
    other = write(tmp_path / "other.csv", HEADER + "zorbitis,KF,,accept\n")
    path.unlink()
    spacy.load(tmp_path / "first").to_disk(saved := tmp_path / "second")
    shutil.rmtree(tmp_path / "first")

    zorbitis, aspirin, cold = pickle.loads(pickle.dumps(spacy.load(saved)))("zorbitis Aspirin cold").ents
    assert (zorbitis._.kb_id, cold._.kb_id) == ("HF", None) and aspirin._.kb_id != "ASA"
    overridden = spacy.load(saved, config={"components.genbioel_linker.corrections": [str(other)]})
    assert overridden("zorbitis").ents[0]._.kb_id == "KF"
    folder = saved / "genbioel_linker"
    assert ids(Linker.load(folder / "kb", folder / "model"), "zorbitis") == [("HF",)]
    assert not any(b"zorbitis" in file.read_bytes() for file in cache.rglob("*") if file.is_file())

    content = (file := folder / "corrections.json").read_text()
    for old, new, cause in [("HF", "KF", "is damaged or was changed"), (": 1,", ": 9,", "format version 9 is newer")]:
        write(file, content.replace(old, new))
        with pytest.raises(InputError, match=f"corrections.json: {cause}"):
            spacy.load(saved)("cold")


def test_commands_take_corrections_and_never_write_over_them(tmp_path, kb_file, tiny_model):
    path = write(tmp_path / "May, June.csv", HEADER + "zorbitis,HF,,accept\n")
    options = ("--kb", kb_file, "--model", tiny_model, "--corrections", path)
    assert json.loads(genbioel("lookup", "zorbitis", "--json", *options).stdout)["kb_id"] == "HF"
    with pytest.raises(InputError, match="among the inputs"):
        genbioel("link", write(tmp_path / "note.txt", "zorbitis"), "-o", path, *options)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_s_column_is_linked_as_it_is(library, model):
    frames = pytest.importorskip(library)
    linker = Linker.load({"A": "Aspirin", "N": "42"}, model)
    frame = frames.DataFrame({"drug": ["aspirin", None, ""], "code": [42.0, float("nan"), None], "flag": [True] * 3})
    for column, first in [("drug", "A"), ("code", "N"), ("flag", None)]:
        links = linker.link(frame[column])
        assert (links[0].id, links[1:]) == (first, [Link(), Link()])
    if library == "pandas":
        assert linker.link([frames.NA, frames.NaT, *frame["code"].astype("Int64")[1:]]) == [Link()] * 4
    with pytest.raises(TypeError, match="one column"):
        linker.link(frame)
