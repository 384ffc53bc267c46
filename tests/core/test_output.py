"""Nothing is removed or replaced but what we wrote, and unfinished output is private and short-lived."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from spacy_genbioel import InputError, Linker, load_vocabulary

from ..helpers import PUBTATOR, genbioel, run_python, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, signals and permissions")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refused(folder, message, action):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        action()
    assert contents(folder) == before


@pytest.fixture
def run(tiny_model, kb_file):
    return lambda command, *arguments: genbioel(command, "--kb", kb_file, "--model", tiny_model, *arguments)


def test_a_source_that_is_named_like_our_own_file_is_not_a_compiled_folder(tmp_path, monkeypatch, kb_file):
    write(tmp_path / "vocabulary.json", '{"concept_id": "1", "canonical_name": "fever"}')
    monkeypatch.chdir(tmp_path)
    refused(tmp_path, "holds the input", lambda: genbioel("kb", "build", "vocabulary.json", "-o", "."))
    refused(tmp_path, "holds something else", lambda: genbioel("kb", "build", kb_file, "-o", "."))


@pytest.mark.parametrize("place", ["notes.txt", "kb/notes.txt", "model/more/notes.txt"])
def test_a_file_added_to_our_folder_stops_it_from_being_replaced(tiny_model, kb_file, tmp_path, place):
    linker = Linker.load(kb_file, tiny_model)
    linker.save(tmp_path)
    linker.save(tmp_path)
    (tmp_path / place).parent.mkdir(exist_ok=True)
    write(tmp_path / place, "mine")
    refused(tmp_path, "holds something else", lambda: linker.save(tmp_path))


def test_a_folder_with_the_users_own_kb_or_another_kind_of_ours_stays(tiny_model, kb_file, tmp_path):
    linker = Linker.load(kb_file, tiny_model)
    (tmp_path / "mine/kb").mkdir(parents=True)
    refused(tmp_path, "holds something else", lambda: linker.save(tmp_path / "mine"))
    linker.save(tmp_path / "saved")
    refused(tmp_path, "holds something else", lambda: linker.kb.save(tmp_path / "saved/model"))


def test_training_replaces_neither_its_corpus_nor_its_model(tiny_model, kb_file, tmp_path):
    Linker.load(kb_file, tiny_model).save(tmp_path)
    model = tmp_path / "model"
    refused(tmp_path, "among the inputs", lambda: genbioel("pretrain", "--kb", kb_file, "--model", model, "-o", model))
    corpus = write(model / "train.pubtator", PUBTATOR)
    refused(tmp_path, "holds the input", lambda: genbioel("finetune", "--kb", kb_file, "--train", corpus, "-o", model))


@pytest.mark.parametrize("command, option", [("link", "-o"), ("evaluate", "--errors")])
@pytest.mark.parametrize("target", ["terms.txt", "a.txt", "a.ann", "alias.txt", "model/config.json"])
def test_no_input_is_replaced(tiny_model, kb_file, tmp_path, command, option, target):
    write(tmp_path / "a.txt", "aspirin")
    source = write(tmp_path / "a.ann", "T1\tDrug 0 7\taspirin\nN1\tReference T1 KB:ASA\t\n")
    (tmp_path / "alias.txt").hardlink_to(tmp_path / "a.txt")
    inputs = ("--kb", shutil.copy(kb_file, tmp_path), "--model", shutil.copytree(tiny_model, tmp_path / "model"))
    inputs += ("--format", "tsv") * (command == "link")
    refused(tmp_path, "among the inputs", lambda: genbioel(command, source, *inputs, option, tmp_path / target))


def test_the_current_folder_is_filled_in_place(tiny_model, kb_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        genbioel("kb", "build", kb_file, "--model", tiny_model, "-o", ".")
        assert len(load_vocabulary(".")) == 10 and tmp_path.samefile(".") and not list(tmp_path.glob(".*"))


@posix
def test_a_named_pipe_is_written_to(run, tmp_path):
    os.mkfifo(pipe := tmp_path / "out.tsv")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        run("link", write(tmp_path / "a.pubtator", PUBTATOR), "-o", pipe)
        assert "Myocardial Infarction" in received.result() and pipe.is_fifo()


WRITER = """
import sys
from pathlib import Path
from spacy_genbioel.core.output import writing_text
with writing_text(Path(sys.argv[1])) as stream:
    stream.write("new\\n")
    print(file=sys.stderr, flush=True)
    sys.stdin.read()
"""


def start_writer(target, **options):
    process = subprocess.Popen(
        [sys.executable, "-c", WRITER, target], stdin=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )
    assert process.stderr.readline() == b"\n"
    return process


@posix
def test_standard_output_is_appended_to(tmp_path):
    with write(tmp_path / "log", "old\n").open("a") as log:
        start_writer("/dev/stdout", stdout=log).communicate()
    assert (tmp_path / "log").read_text() == "old\nnew\n"


@posix
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_unfinished_output_is_private_and_is_cleaned_up(tmp_path, kb_file, ending):
    target, save = write(tmp_path / "out.txt", "old"), partial(load_vocabulary(kb_file).save, tmp_path / "kb")
    process = start_writer(target)
    save()
    [scratch] = tmp_path.glob(".*")  # another run leaves a living one's alone
    assert scratch.stat().st_mode & 0o077 == 0
    process.send_signal(getattr(signal, ending))
    process.wait()
    assert scratch.exists() == (ending == "SIGKILL")
    save()
    assert target.read_text() == "old" and not scratch.exists()


@posix
def test_the_systems_refusal_is_passed_on(run, kb_file, tmp_path):
    if os.path.exists("/dev/full"):  # noqa: PTH110
        with pytest.raises(InputError, match="/dev/full: cannot be written: No space left"):
            run("link", write(tmp_path / "a.pubtator", PUBTATOR), "-o", "/dev/full")
    script = f"""
import resource, spacy_genbioel
spacy_genbioel.load_vocabulary({{"1": "compiles the loops"}})
resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
spacy_genbioel.load_vocabulary({kb_file!r})
"""
    assert "cannot write the cache (File too large)" in run_python("-c", script, GENBIOEL_CACHE=tmp_path).stderr
    assert not any(path.is_dir() for path in tmp_path.iterdir())
