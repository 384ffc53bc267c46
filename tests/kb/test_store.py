import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import Concept, InputError, load_vocabulary
from spacy_genbioel.core.arrays import Ragged
from spacy_genbioel.generator.trie import ROOT, Trie

from ..helpers import write

names = st.lists(st.text(min_size=1, max_size=12).filter(str.strip), min_size=1, max_size=4, unique=True)


@given(st.lists(names, min_size=1, max_size=6))
def test_concepts_survive_compiling_and_saving(tmp_path_factory, name_lists):
    concepts = [Concept(f"C{n}", tuple(own), (f"A{n}",), (f"T{n % 2}",), own[0]) for n, own in enumerate(name_lists)]
    folder = tmp_path_factory.mktemp("saved")
    load_vocabulary(concepts).save(folder)
    kb = load_vocabulary(folder)
    assert list(kb) == concepts
    assert [kb[concept.alt_ids[0]] for concept in concepts] == concepts


@given(st.lists(st.lists(st.integers(3, 7), max_size=5), min_size=1, max_size=20))
def test_the_trie_holds_exactly_its_sequences(sequences):
    trie = Trie.build(Ragged.of([*tokens, 2] for tokens in sequences))
    found, waiting = {}, [(ROOT, [])]
    while waiting:
        node, path = waiting.pop()
        children = trie.children(np.array([node]))[1]
        assert (trie.parents(children) == node).all()
        waiting += [(child, [*path, trie.tokens[child]]) for child in children]
        for name in trie.leaf_names.find(np.array([node]))[1]:
            assert not len(children) and trie.name_leaves[name] == node
            found[name] = path[:-1]
    assert found == dict(enumerate(sequences))
    for leaf, tokens in zip(trie.name_leaves, sequences, strict=True):
        assert trie.tokens[trie.with_ancestors(np.array([leaf], np.int64))[::-1]].tolist() == [*tokens, 2]


def test_a_shared_name_keeps_all_its_concepts(kb_file):
    assert load_vocabulary(kb_file).most_shared_names(5) == {"cold": ["CC", "CT"]}


def test_the_cache_follows_the_source_and_survives_rivals(tmp_path):
    source = write(tmp_path / "a.txt", "1||one")
    with ThreadPoolExecutor(4) as pool:
        assert len({kb.folder for kb in pool.map(load_vocabulary, [source] * 4)}) == 1
    assert load_vocabulary(write(source, "1||uno"))["1"].names == ("uno",)


def test_a_compile_that_is_cut_short_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    source = write(tmp_path / "a.txt", "1||one")

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(np.lib.format, "write_array_header_1_0", die)
        load_vocabulary(source)
    assert not any(path.is_dir() for path in (tmp_path / "cache").iterdir())
    assert len(load_vocabulary(source)) == 1


def test_an_unwritable_cache_names_the_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(write(tmp_path / "file", "") / "cache"))
    with pytest.raises(InputError, match="GENBIOEL_CACHE"):
        load_vocabulary(write(tmp_path / "a.txt", "1||one"))


def test_truncated_and_newer_folders(tmp_path, kb_file):
    load_vocabulary(kb_file).save(tmp_path)
    (tmp_path / "names.npy").write_bytes((tmp_path / "names.npy").read_bytes()[:-5])
    with pytest.raises(InputError, match="names.npy.*truncated"):
        load_vocabulary(tmp_path)
    write(tmp_path / "vocabulary.json", json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="vocabulary.json.*99 is newer"):
        load_vocabulary(tmp_path)
