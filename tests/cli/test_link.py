import csv
import json
import os
import subprocess
import sys
import threading

import pytest
import spacy

from spacy_genbioel import InputError

from ..helpers import PUBTATOR, genbioel, write


@pytest.fixture(scope="module")
def link(tiny_model, kb_file, tmp_path_factory):
    ner = spacy.blank("en")
    ner.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "heart attack"}])
    ner.to_disk(folder := tmp_path_factory.mktemp("ner"))
    return lambda *arguments, **options: genbioel(
        "link", *arguments, "--kb", kb_file, "--model", tiny_model, "--ner", folder, **options
    )


def spans(output):
    return [[(span["start"], span["kb_id"]) for span in json.loads(line)["spans"]] for line in output.splitlines()]


@pytest.mark.parametrize(
    "name, text, options",
    [
        ("a.txt", "Él:\r\na heart attack", []),
        ("a.jsonl", '{"Body": "Él:\\r\\na heart attack"}\n\n', ["--text-column", "body"]),
        ("a.csv", 'Export\nID;Note\n7;"Él:\r\na heart attack"\n;\n', []),
        ("a.txt", "1|t|Él:\n1|a| a heart attack\n", []),
    ],
)
def test_inputs_from_files_and_standard_input(link, tmp_path, name, text, options):
    assert spans(link(write(tmp_path / name, text), "--format", "jsonl", *options).stdout) == [[(7, "MI")]]
    options = [*options, "--input-format", "csv"] if name == "a.csv" else options
    assert spans(link("--format", "jsonl", *options, input=text.encode()).stdout) == [[(7, "MI")]]


def test_a_files_own_spans(link, tmp_path):
    path = write(tmp_path / "a.txt", PUBTATOR)
    assert spans(link(path, "--format", "jsonl").stdout)[0][:3] == [(0, "ASA"), (16, "MI"), (38, "DM")]
    assert spans(link(path, "--format", "jsonl", "--keep-ids").stdout)[0][1] == (16, "410")
    assert spans(link(path, "--format", "jsonl", "--ignore-spans").stdout) == [[(16, "MI")]]


def test_offsets_in_a_long_text(link, tmp_path):
    text = "Nothing here. " * 80_000 + "heart attack"
    assert spans(link(write(tmp_path / "a.txt", text), "--format", "jsonl").stdout) == [[(len(text) - 12, "MI")]]


def test_unreadable_inputs_are_named_and_the_rest_is_linked(link, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    write(notes / "good.txt", "heart attack")
    write(notes / ".hidden", "heart attack")
    (notes / "bad.txt").write_bytes(b"ok\n\xff")
    result = link(notes, tmp_path / "absent.txt", "-o", tmp_path / "out.jsonl")
    assert result.exit_code == 1 and "bad.txt, line 2" in result.stderr and "absent.txt" in result.stderr
    assert spans((tmp_path / "out.jsonl").read_text()) == [[(0, "MI")]]


def test_a_failed_run_keeps_the_old_output(link, tmp_path, monkeypatch):
    source, output = write(tmp_path / "a.txt", "heart attack"), write(tmp_path / "out.tsv", "old")
    assert link(tmp_path / "absent.txt", "-o", output).exit_code == 1
    with pytest.raises(InputError, match="among the inputs"):
        link(source, "-o", source)
    monkeypatch.setattr("spacy_genbioel.Linker.link_documents", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        link(source, "-o", output)
    assert output.read_text() == "old" and sorted(tmp_path.iterdir()) == [source, output]


def test_text_stays_text(link, tmp_path):
    text = "=1+1 <script>{x}</script> a\tb\nc"
    record = {
        "id": "@<i>",
        "text": text,
        "spans": [{"start": a, "end": b, "label": "<u>"} for a, b in ((0, 4), (5, 25), (13, 31))],
    }
    source = write(tmp_path / "a.jsonl", json.dumps(record))
    rows = list(csv.DictReader(link(source, "--format", "tsv").stdout.splitlines(), delimiter="\t"))
    assert (rows[0]["document"], rows[0]["text"]) == ("'@<i>", "'=1+1")
    page = link(source, "--format", "html").stdout
    assert "&lt;script&gt;{x}" in page and page.count("<script") == 1 and "<i>" not in page and "<u>" not in page
    assert [line.count("\t") for line in link(source, "--format", "pubtator").stdout.splitlines()] == [
        0,
        0,
        5,
        5,
        5,
        0,
    ]


def test_the_page_links_to_the_vocabularys_browser(tiny_model, tmp_path):
    kb, source = (
        write(tmp_path / "kb.txt", "D001241||Aspirin\nHP:0001658||heart attack"),
        write(tmp_path / "a.txt", PUBTATOR),
    )
    page = genbioel("link", source, "--kb", kb, "--model", tiny_model, "--format", "html").stdout
    assert "record/ui?ui=D001241" in page and "browse/term/HP:0001658" in page


def test_lookup(tiny_model, kb_file):
    result = genbioel("lookup", "heart attack", "--kb", kb_file, "--model", tiny_model)
    assert result.stdout.splitlines()[1].split()[:4] == ["heart", "attack", "*", "MI"]
    assert "uncalibrated" in result.stderr


@pytest.mark.parametrize(
    "record", ["heart attack" + " " * 100, '{"text": "heart attack"}' + " " * 100, "1|t|heart attack" + "." * 100]
)
def test_a_named_pipe_is_read_whole(link, tmp_path, record):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(record + "\n" * 300_000 + record,), daemon=True).start()
    assert sum(map(len, spans(link(pipe, "--format", "jsonl").stdout))) == 2


def test_a_reader_that_leaves_early_ends_the_run_quietly(tiny_model, kb_file, tmp_path):
    command = [sys.executable, "-m", "spacy_genbioel", "link", "/dev/stdin", "--kb", kb_file, "--model", tiny_model]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"TQDM_DISABLE": "1"}  # a slow run shows its progress
    with subprocess.Popen(command, text=True, env=env, **pipes) as process:
        process.stdin.write(PUBTATOR * 2000)
        process.stdin.close()
        assert process.stdout.readline() == "# 1\n"
        process.stdout.close()
        assert [line for line in process.stderr if "uncalibrated" not in line] == []
    assert process.returncode == 141


BAD_OFFSET = PUBTATOR.replace("16\t28", "15\t27").replace("\n\n", "\n1\tCID\tASA\tKF\n\n")


def test_a_corpus_with_a_bad_record(link, tmp_path):
    path = write(tmp_path / "\x1b[2Ja.txt", BAD_OFFSET + "2|t|A heart attack\n2\t0\t3\twrong\n")
    result = link(path, "--format", "pubtator", "--keep-ids")
    assert result.exit_code == 1 and result.stdout == path.read_text()
    assert "a.txt, line 4: the text at 15-27" in result.stderr and "2 files or records" in result.stderr
    assert "not kept" not in result.stderr and "\x1b" not in result.stderr
    assert "not kept in the jsonl output: relations (1)" in link(path, "--format", "jsonl").stderr


def test_evaluate_and_finetune_go_on_past_a_bad_record(tiny_model, kb_file, tmp_path, monkeypatch):
    path, models = write(tmp_path / "a.txt", BAD_OFFSET), ["--kb", kb_file, "--model", tiny_model]
    result = genbioel("evaluate", path, *models, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and (report["mentions"], report["unread"]) == (3, 1) and "line 4" in result.stderr
    learnt = []
    monkeypatch.setattr("spacy_genbioel.train.stages.finetune", lambda kb, corpus, *_: learnt.extend(corpus))
    result = genbioel("finetune", "--train", path, *models, "-o", tmp_path / "model")
    assert result.exit_code == 1 and len(learnt[0].annotations) == 3 and "line 4" in result.stderr


ONTOLOGY = """\
[Term]
id: X:1
name: heart disease
xref: UMLS:C1

[Term]
id: X:2
name: heart attack
is_a: X:1
xref: UMLS_CUI:C2
xref: ICD10CM:I21
xref: ICD10CM:I22

[Term]
id: X:3
name: aspirin
"""


def test_cross_references_and_under(tiny_model, tmp_path):
    models = ["--kb", write(tmp_path / "kb.obo", ONTOLOGY), "--model", tiny_model]
    wanted, path = [*models, "--xrefs", "UMLS", "--xrefs", "icd-10-cm"], write(tmp_path / "a.txt", PUBTATOR)
    rows = list(csv.DictReader(genbioel("link", path, *wanted, "--format", "csv").stdout.splitlines()))
    assert [(row["UMLS"], row["icd-10-cm"]) for row in rows[:2]] == [("", ""), ("C2", "I21|I22")]
    assert genbioel("link", path, *wanted).stdout.splitlines()[3].split()[-2:] == ["C2", "I21|I22"]
    codes = {"UMLS": ["C2"], "icd-10-cm": ["I21", "I22"]}
    assert json.loads(genbioel("link", path, *wanted, "--format", "jsonl").stdout)["spans"][1]["xrefs"] == codes
    assert json.loads(genbioel("lookup", "heart attack", *wanted, "--json").stdout)["xrefs"] == codes
    assert genbioel("lookup", "heart attack", *wanted).stdout.splitlines()[1].split()[-2:] == ["C2", "I21|I22"]
    with pytest.raises(InputError, match=r"--xrefs ICD9: .* it has ICD10CM \(2\), UMLS"):
        genbioel("lookup", "gout", *models, "--xrefs", "ICD9")
    with pytest.raises(InputError, match="pubtator has no place"):
        genbioel("link", path, *wanted, "--format", "pubtator")
    found = json.loads(genbioel("lookup", "aspirin", *models, "--under", "X:1", "--json").stdout)["candidates"]
    assert found and "X:3" not in {candidate["id"] for candidate in found}


def test_every_setting_of_the_linker_is_an_option():
    from spacy_genbioel.cli.options import Linking
    from spacy_genbioel.linking.settings import LinkerSettings

    assert Linking().settings() == LinkerSettings().model_dump()
    for command in "link", "lookup", "evaluate", "package":
        assert "--under" in genbioel(command, "--help").stdout


def test_a_tables_bad_rows_are_named_and_skipped(link, tmp_path):
    (tmp_path / "a.csv").write_bytes(b"id,text\n1,heart attack\n2,one, two\n3,caf\xe9\n4,a heart attack\n")
    result = link(tmp_path / "a.csv", "--format", "jsonl")
    assert spans(result.stdout) == [[(0, "MI")], [(2, "MI")]] and result.exit_code == 1
    assert "line 3: has 3 cells" in result.stderr and "line 4: this is not UTF-8" in result.stderr
