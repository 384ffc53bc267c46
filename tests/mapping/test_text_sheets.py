"""CSV and TSV come back as they were, with the new columns beside them."""

import csv
import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_genbioel import InputError

from ..helpers import genbioel, write
from .conftest import ADDED, TERMS, records, table


def test_each_line_is_copied_as_it_was_written(tmp_path, run):
    lines = [
        "Ward 4",
        "",
        '"id",term,note,note',
        '"007",seizure,"two\nlines",-5',
        "",
        "8",
        ",,,",
        "9,aspirin,=A1,b,extra",
    ]
    output = run(write(tmp_path / "a.csv", "\ufeff" + "\r\n".join(lines)))
    written = output.read_bytes().decode().split("\r\n")
    assert written[0] == "\ufeffWard 4" and written[1] == written[4] == written[-1] == ""
    assert all(new.startswith(old) for old, new in zip(lines[1:], written[1:-1], strict=True))
    rows = table(output)
    assert rows[2][4:] == ["", *ADDED]  # past the cell that has no header
    assert [row[5:7] for row in rows[3:]] == [["seizure", "012"], [], ["", ""], ["", ""], ["aspirin", "210"]]
    assert "a.csv, line 9: more cells than the header" in run.stderr
    assert "Mapped 3 rows: 2 linked, 1 with no value." in run.stderr


@pytest.mark.parametrize(
    "text, delimiter",
    [
        ("id;Term;x\n1;seizure;1,5\n", ";"),
        ("sep=;\nid;TERM \n1;seizure\n", ";"),
        ("id|term\r1|seizure\r", "|"),
        ('id, term, x\n1, "seizure", "a, b"\n', ","),
        ("Term\n\nid,term\n1,seizure\n", ","),
        ("Made on,1 May\n\nid,term\n1,seizure\n", ","),
        ("Patient,,Findings,\nid,age,term,x\n1,2,seizure,\n", ","),
        (",term\n0,seizure\n", ","),
        ("term\nseizure\n", ","),
    ],
)
def test_the_header_and_the_separator_are_found(tmp_path, run, text, delimiter):
    rows = table(run(write(tmp_path / "a.csv", text)), delimiter)
    assert rows[-2][-6:] == ADDED and rows[-1][-6:-3] == ["seizure", "012", "Seizure"]


def test_a_list_of_terms_keeps_its_bare_commas(tmp_path, run):
    output = run(write(tmp_path / "a.csv", 'term\nzzz, qqq\n"yyy, qqq"\n'))
    assert [row["term"] for row in records(output)] == ["zzz, qqq", "yyy, qqq"]


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.text("a7 ,;\t\r\n\"'é<&\x0b_", max_size=4), max_size=4), max_size=5))
def test_cells_survive_every_format(tmp_path, run, rows):
    def trimmed(rows, width):
        return [[*row, "", "", "", ""][:width] for row in rows if any(row[:width])]

    rows = [["id", "term", "c", "d"], *rows]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    last = run(run(run(run(tmp_path / "a.csv", "b.csv"), "c.tsv"), "d.xlsx"), "e.csv")
    assert trimmed(table(last), 4) == trimmed(rows, 4) and table(last)[0][4:] == ADDED


@pytest.mark.parametrize(
    "text, column, message",
    [
        ("Ward 4\nid;raw value\n1;term\n", "term", 'has no column "term": the header has "id", "raw value"\\.'),
        ("id,kind\n1,drug\n", "drug", 'the header has "id", "kind"'),
        ("id,term,term\n", "term", 'line 1: "term" could be column 2 and 3 of "id", "term", "term"'),
        ("Term,TERM\n", "term", "could be column 1 and 2"),
        ("", "term", "there is no header"),
        ('id,term\n1,"Smith\n', "term", "line 2: a quoted cell is not closed"),
        ("id,term\n1,a\0\n", "term", "line 2: holds a NUL"),
        ("i\0d\0,\0t\0x\0", "term", "UTF-16"),
        ("term" + "," * 16_380, "term", "over the limit of 16,384"),
    ],
    ids=range(9),
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, run, text, column, message):
    with pytest.raises(InputError, match=f"a.csv.*{message}") as error:
        run(write(tmp_path / "a.csv", text), column=column)
    assert "Smith" not in str(error.value) and list(tmp_path.iterdir()) == [tmp_path / "a.csv"]


def test_the_exact_name_and_the_chosen_row_settle_the_column(tmp_path, run):
    sheet = write(tmp_path / "a.csv", "Q1,Q2\nTerm,term\naspirin,seizure\n")
    assert table(run(sheet, "out.csv", "--header-row", 2))[2][3] == "012"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(tmp_path, run, encoding):
    (sheet := tmp_path / "a.csv").write_text("note;term\nnaïve;seizure\n", encoding)
    with pytest.raises(InputError, match="a.csv, line .*--encoding"):
        run(sheet)
    assert run(sheet, "b.csv", "--encoding", encoding).read_text().startswith("\ufeffnote;term;mention")
    assert table(tmp_path / "b.csv", ";")[1][:4] == ["naïve", "seizure", "seizure", "012"]
    for wrong, message in ("utf-32", "is not utf-32 text"), ("hex", "not the name of a text encoding"):
        with pytest.raises(InputError, match=message):
            run(sheet, "b.csv", "--encoding", wrong)


def test_two_stray_quotes_are_pointed_out(tmp_path, run):
    run(write(tmp_path / "a.csv", 'id,term,x\n1,"big,a\n2,seizure,b\n3,head",c\n'))
    assert "line 2: a quoted cell that seems to hold whole rows" in run.stderr


def test_no_input_is_overwritten(tmp_path, run):
    sheet, kb = write(tmp_path / "a.csv", "term\nseizure\n"), write(tmp_path / "kb.csv", TERMS.read_text())
    (tmp_path / "alias.csv").symlink_to(sheet)
    for output in "a.csv", "alias.csv", "kb.csv":
        with pytest.raises(InputError, match="among the inputs"):
            run(sheet, output, kb=kb)
    assert sheet.read_text() == "term\nseizure\n"


def test_standard_input_and_output_and_a_compressed_file(tmp_path, run):
    result = genbioel("map", "-", "--column", "term", "--kb", TERMS, input="id\tterm\n1\tseizure\n")
    assert result.stdout.splitlines()[1].startswith("1\tseizure\tseizure\t012\tSeizure\t")
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(b"id\tterm\n1\tseizure\n"))
    assert records(run(tmp_path / "a.tsv.gz"))[0]["kb_id"] == "012"


def test_an_added_cell_is_never_a_formula(tmp_path, run):
    [row] = records(run(write(tmp_path / "a.csv", "id,term\n1,=zzz(1)\n")))
    assert (row["term"], row["mention"]) == ("=zzz(1)", "'=zzz(1)")


def test_columns_that_have_our_names_are_left_alone(tmp_path, run):
    [row] = records(run(write(tmp_path / "a.csv", "mention,Score\nseizure,9\n"), column="mention"))
    assert (row["Score"], row["mention_2"], row["kb_id_2"]) == ("9", "seizure", "012")
    assert "the links are in mention_2, kb_id_2" in run.stderr


def test_each_mapped_column_has_its_own_set_and_keeps_it(tmp_path, run):
    both = run(run(write(tmp_path / "a.csv", "term,drug\nseizure,aspirin\n"), "b.csv"), "c.csv", column="drug")
    [row] = records(both)
    assert (row["kb_id"], row["kb_id_2"]) == ("012", "210")
    assert records(run(both, "d.csv")) == records(run(both, "e.csv", column="drug")) == [row]


def test_a_repeated_header_is_not_linked(tmp_path, run):
    rows = table(run(write(tmp_path / "a.csv", "id,term\n1,seizure\nid,term\n2,aspirin\n")))
    assert rows[2] == rows[0] and rows[3][3] == "210"


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("a.xls", ["o.csv"], "save it as xlsx or CSV"),
        ("a.csv", ["o.pdf"], "--format: expected one of"),
        ("a.csv", ["o.csv", "--sheet", "One"], "--sheet is for a workbook"),
        ("a.csv", ["o.csv", "--id-prefix", "X"], "for SSSOM"),
    ],
)
def test_what_cannot_be_done_is_said(tmp_path, run, name, options, message):
    with pytest.raises(InputError, match=message):
        run(write(tmp_path / name, "term\n"), *options)
