"""A damaged vocabulary or index is named, or built again if it is the cache's."""

import json
import os
import re
import shutil
import tarfile
from contextlib import contextmanager
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_genbioel import InputError, Linker, load_vocabulary
from spacy_genbioel.core import manifest
from spacy_genbioel.embeddings.index import MeaningIndex
from spacy_genbioel.generator.trie import Trie
from spacy_genbioel.kb import store, vocabulary

from ..helpers import DICTIONARY, ROOT, write

MENTIONS = ["heart attacks", "cold", "renal failures", "aspirine"]
damages = st.tuples(st.integers(0, 1 << 32), st.sampled_from([*range(8), "zero", "zero", "cut"]), st.booleans())


@contextmanager
def damaged(path, place, how, near_start=False):
    """Flip a bit, or zero or cut off the tail. Yields whether that changed more than a final line end."""
    original = path.read_bytes()
    place %= min(len(original), 160) if near_start else len(original)
    tail = original[place:]
    tail = b"" if how == "cut" else bytes(len(tail)) if how == "zero" else bytes([tail[0] ^ 1 << how]) + tail[1:]
    replace_bytes(path, original[:place] + tail)
    try:
        yield tail != original[place:] and (tail or original[place:] != b"\n")
    finally:
        replace_bytes(path, original)


def replace_bytes(path, content):
    path.unlink(missing_ok=True)  # what is mapped already stays as it is
    path.write_bytes(content)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def open_whole(folder):
    kb = load_vocabulary(folder)
    return kb, Trie.open(next(folder.glob("trie-*")), kb, 420), MeaningIndex.open(next(folder.glob("words-*")), kb)


@pytest.fixture(scope="module")
def saved(tmp_path_factory, kb_file, tiny_model):
    Linker.load(kb_file, tiny_model).save(folder := tmp_path_factory.mktemp("linker"))
    return folder / "kb"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with tarfile.open(ROOT / "tests/released/format-2.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return folder / "pipeline/genbioel_linker/kb"


@settings(max_examples=10)
@given(damages)
def test_damage_to_any_file_is_named(saved, damage):
    for path in files_in(saved):
        with damaged(path, *damage) as changed:
            if changed:
                with pytest.raises(InputError, match=re.escape(str(path))):
                    open_whole(saved)
    open_whole(saved)


def test_a_missing_file_is_named(saved, released):
    for folder in (saved, released):
        for path in files_in(folder):
            with damaged(path, 0, "cut"), pytest.raises(InputError, match=re.escape(str(path))):
                path.unlink()
                open_whole(folder)


@settings(max_examples=6)
@given(damages)
def test_a_damaged_released_folder_is_refused_or_keeps_its_concepts(released, damage):
    concepts = list(load_vocabulary(released))
    for path in files_in(released):
        with damaged(path, *damage):
            try:
                kb, *_ = open_whole(released)
            except InputError as error:
                assert path.name in str(error) or "fingerprint" in str(error)
            else:
                assert list(kb) == concepts


def test_no_index_of_a_released_folder_can_point_outside(released):
    arrays = "postings postings_offsets by_id_rows first_child name_leaves tokens words offsets members members_offsets"
    for name in arrays.split():
        [path] = released.rglob(f"{name}.npy")
        with damaged(path, path.stat().st_size - 1, 6), pytest.raises(InputError, match=re.escape(str(path))):
            open_whole(released)


def test_a_released_vocabulary_gets_defaults_and_saves_as_format_2(released, tmp_path):
    kb = load_vocabulary(released)
    assert kb["MI"].kinds == ("preferred", "exact") and kb.ancestors("MI") == set() and kb["MI"].xrefs == ()
    assert kb.synonym_kinds[:3].tolist() == [0, 1, 0] and not kb.synonym_sources.any()
    kb.save(tmp_path)
    assert json.loads((tmp_path / "vocabulary.json").read_text())["format_version"] == 2
    assert list(load_vocabulary(tmp_path)) == list(kb)


@pytest.mark.parametrize("index", ["trie-*", "words-*"])
def test_an_index_of_another_vocabulary_is_refused(saved, released, tmp_path, tiny_model, index):
    load_vocabulary(write(tmp_path / "a.txt", DICTIONARY.replace("Aspirin", "Aspro"))).save(tmp_path / "other")
    shutil.copytree(folder := next(saved.glob(index)), tmp_path / "other" / folder.name)
    with pytest.raises(InputError, match=f"{folder.name}.*another vocabulary"):
        Linker.load(tmp_path / "other", tiny_model).link(MENTIONS)
    small, folder = load_vocabulary({"1": "one"}), next(released.glob(index))
    with pytest.raises(InputError, match="does not fit the vocabulary"):
        Trie.open(folder, small, 420) if index == "trie-*" else MeaningIndex.open(folder, small)


def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch, kb_file, tiny_model):
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path))
    links = Linker.load(kb_file, tiny_model).link(MENTIONS)
    for name in ("synonym_names.npy", "vocabulary.json", "first_child.npy", "words.npy", "manifest.json"):
        originals = {path: path.read_bytes() for path in tmp_path.rglob(name)}
        for path, content in originals.items():
            replace_bytes(path, content[:-8] + bytes([content[-8] ^ 64]) + content[-7:])
        assert originals and Linker.load(kb_file, tiny_model).link(MENTIONS) == links
        assert all(path.read_bytes() == content for path, content in originals.items())


@pytest.mark.parametrize("has_checksums", [True, False])
def test_large_files_are_checked_once_and_again_when_touched(saved, released, tmp_path, monkeypatch, has_checksums):
    folder, checks = shutil.copytree(saved if has_checksums else released, tmp_path / "kb"), []
    module, name = (manifest, "checksum") if has_checksums else (vocabulary, "check_vocabulary")
    check = getattr(module, name)
    monkeypatch.setattr(module, name, lambda one: checks.append(one) or check(one))
    monkeypatch.setattr(store, "ALWAYS_CHECKED_BYTES", 100_000)

    def reads_large_files():
        checks.clear()
        load_vocabulary(folder)
        return folder / "postings_offsets.npy" in checks if has_checksums else bool(checks)

    monkeypatch.setenv("GENBIOEL_CACHE", str(write(tmp_path / "file", "") / "cache"))
    assert [reads_large_files(), reads_large_files()] == [True, True]
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    assert [reads_large_files(), reads_large_files()] == [True, False]

    path = folder / "postings_offsets.npy"
    before = path.stat()
    with path.open("r+b") as stream:
        stream.seek(-1, os.SEEK_END)
        stream.write(b"\x40")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match="postings_offsets.npy"):
        load_vocabulary(folder)


def test_a_users_own_vocabulary_json_is_no_compiled_folder(tmp_path):
    write(tmp_path / "vocabulary.json", '{"1": "one"}')
    write(tmp_path / "MRCONSO.RRF", "C1|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Fever|0|N||\n")
    assert load_vocabulary(tmp_path)["C1"].names == ("Fever",)


def test_a_pipe_is_read_once_and_never_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    os.mkfifo(pipe := tmp_path / "terms.jsonl")
    for name in ("one", "uno"):
        Thread(target=write, args=(pipe, json.dumps({"concept_id": "1", "aliases": [name]})), daemon=True).start()
        assert load_vocabulary(pipe)["1"].names == (name,)
    assert not (tmp_path / "cache").exists()


def test_the_cache_follows_every_file_of_a_source(tmp_path):
    write(tmp_path / "MRCONSO.RRF", "C1|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Fever|0|N||\n")
    for code in ("T184", "T047"):
        write(tmp_path / "MRSTY.RRF", f"C1|{code}|A2|Name|AT1||\n")
        assert load_vocabulary(tmp_path)["C1"].types == (code,)
