import gzip
import os
import threading
import tracemalloc

import pytest

from spacy_genbioel import InputError
from spacy_genbioel.core.files import Source, first_lines, read_json, read_text, xml_elements
from spacy_genbioel.core.tables import read_columns


def fifo(path, content):
    os.mkfifo(path)
    threading.Thread(target=path.write_bytes, args=(content,), daemon=True).start()
    return path


@pytest.mark.parametrize("name, pack", [("note", bytes), ("note.gz", gzip.compress)])
def test_a_pipe_is_read_whole_after_its_start_was_looked_at(tmp_path, name, pack):
    text = "first\n" + "más\n" * 100_000
    source = Source(fifo(tmp_path / name, pack(text.encode())))
    assert first_lines(source, 2) == first_lines(source, 2) == ["first", "más"]
    assert read_text(source) == text
    with pytest.raises(InputError, match="is a pipe"):
        read_text(source)


def test_a_table_comes_through_a_pipe(tmp_path):
    assert list(read_columns(fifo(tmp_path / "terms", b"id;name\n1;gout\n"), "name")) == [(2, ["gout"])]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    "content, cause",
    [
        ('<?xml version="1.0" encoding="Shift_JIS"?><a/>', "encoding"),
        ('<?xml version="1.0" encoding="secret"?><a/>', "encoding"),
        (f'<!DOCTYPE a [<!ENTITY e0 "secret">{LAUGHS}]><a>&e9;</a>', "amplification"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&secret;</a>', "undefined entity"),
        ("<a>" * 1000, "nested"),
        ("<a>secret</b>", "line 1: invalid XML: mismatched tag"),
        ("", "no element"),
    ],
)
def test_bad_xml_is_named_without_its_text(tmp_path, content, cause):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(InputError, match=cause) as error:
        list(xml_elements(tmp_path / "a.xml", {"a"}))
    assert "secret" not in str(error.value).removeprefix(str(tmp_path))


def test_xml_is_streamed_in_flat_memory(tmp_path):
    records = "<other/><r><t>&alpha;</t></r>" * 30_000
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(f'<!DOCTYPE a SYSTEM "a"><a><b>{records}</b></a>'.encode()))
    tracemalloc.start()
    count = sum(record.findtext("t") == "α" for record in xml_elements(tmp_path / "a.xml.gz", {"r"}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 30_000 and peak < 2_000_000


@pytest.mark.parametrize(
    "name, content, cause",
    [("a.json", "9" * 5000, "digits"), ("a.json", "[" * 100_000, "nested"), ("a.json.gz", "{}", "not compressed")],
    ids=["number", "nesting", "gzip"],
)
def test_bad_json_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_json(tmp_path / name)
