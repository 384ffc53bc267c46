import json

import pytest

from spacy_genbioel import InputError, Linker, load_vocabulary

from ..helpers import PUBTATOR, genbioel, write


def test_annotated_mentions_become_names_and_are_never_cached(tiny_model, kb_file, tmp_path, monkeypatch):
    monkeypatch.setenv("GENBIOEL_CACHE", str(tmp_path / "cache"))
    genbioel(
        "kb",
        "build",
        kb_file,
        "--corpus",
        write(tmp_path / "a.txt", PUBTATOR),
        "--model",
        tiny_model,
        "-o",
        tmp_path / "kb",
    )
    for model in (tiny_model, None):
        assert Linker.load(tmp_path / "kb", model).link(["Weak kidneys"])[0].id == "KF"
    assert not any(file.is_file() and file.stat().st_size for file in (tmp_path / "cache").rglob("*"))  # only stamps
    facts = json.loads(genbioel("kb", "info", tmp_path / "kb", "--json").stdout)
    assert (facts["concepts"], facts["annotated_mentions"], facts["most_shared"]) == (
        10,
        4,
        {"cold": ["CC", "CT"]},
    )


def test_the_papers_rules_for_names(tiny_model, tmp_path):
    source = write(tmp_path / "a.txt", "1||cold|common cold|coryza\n2||low temperature|cold")
    for option, value, expected in (
        ("--shared-names", "paper", ("common cold", "coryza")),
        ("--names", "shortest", ("cold",)),
    ):
        genbioel("kb", "build", source, option, value, "--model", tiny_model, "-o", tmp_path / "kb")
        assert load_vocabulary(tmp_path / "kb")["1"].names == expected


def test_a_users_folder_is_not_replaced(kb_file, tmp_path):
    write(tmp_path / "thesis.txt", "mine")
    with pytest.raises(InputError, match="holds something else"):
        genbioel("kb", "build", kb_file, "-o", tmp_path)


def test_named_columns_and_a_branch(tiny_model, tmp_path):
    table = write(tmp_path / "a.csv", "id,name,lay,latin,above\n1,Organ,,,\n2,Kidney,Filter,Ren,1\n3,Car,,,\n")
    columns = ("--synonym-column", "lay", "--synonym-column", "latin", "--parent-column", "above")
    genbioel("kb", "build", table, *columns, "--under", "1", "--model", tiny_model, "-o", tmp_path / "kb")
    assert [(concept.names, concept.parents) for concept in load_vocabulary(tmp_path / "kb")] == [
        (("Organ",), ()),
        (("Kidney", "Filter", "Ren"), ("1",)),
    ]


def test_a_corpus_among_the_sources_is_pointed_to_its_option(kb_file, tmp_path):
    with pytest.raises(InputError, match=r"a\.txt: is annotated text.*--corpus"):
        genbioel("kb", "build", kb_file, write(tmp_path / "a.txt", PUBTATOR), "-o", tmp_path / "kb")


def test_a_file_that_a_source_leads_to_is_not_replaced(tiny_model, kb_file, tmp_path):
    genbioel("kb", "build", kb_file, "--model", tiny_model, "-o", tmp_path / "kb")
    names = write(tmp_path / "MRCONSO.RRF", "C1|ENG|P|L|PF|S|Y|A||||X|PT|1|Gout|0|N||\n")
    (tmp_path / "MRDEF.RRF").symlink_to(tmp_path / "kb" / "vocabulary.json")
    with pytest.raises(InputError, match="holds the input"):
        genbioel("kb", "build", names, "-o", tmp_path / "kb")
