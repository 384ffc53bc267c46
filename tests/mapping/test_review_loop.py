"""Map, review, and map again."""

import csv

import pytest
from openpyxl import load_workbook

from spacy_genbioel import InputError

from ..helpers import write
from .conftest import records


def review(path, *edits):
    rows = records(path)
    for row, edit in zip(rows, edits, strict=False):
        row.update(edit)
    with (reviewed := path.with_name("reviewed.csv")).open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader(), writer.writerows(rows)
    return reviewed


def links(path):
    return [(row["kb_id"], row["kb_name"], row["verdict"]) for row in records(path)]


def test_mapping_a_reviewed_sheet_keeps_its_decisions_and_spreads_them(tmp_path, run):
    terms = "zzz qqq", "heart attack", "convulsion", "aspirin"
    first = run(write(tmp_path / "a.csv", "\n".join(["term", *terms, *terms])))
    edits = {"kb_id": "7", "verdict": "Accept"}, {"verdict": "reject"}, {"kb_id": "031"}, {"verdict": "no mention"}
    reviewed = review(first, *edits)  # Excel has made 7 of 007
    second = run(reviewed, "b.csv", "--corrections", reviewed)
    assert links(second) == [
        ("007", "Macrocephaly", "Accept"),
        ("", "Myocardial infarction", "reject"),
        ("031", "Acute kidney injury", "accept"),
        ("", "", "no mention"),
        ("007", "Macrocephaly", ""),
        ("", "", ""),
        ("031", "Acute kidney injury", ""),
        ("", "", ""),
    ]
    assert "4 already reviewed" in run.stderr
    # The newest sheet is the whole record.
    third = run(tmp_path / "a.csv", "c.csv", "--corrections", second)
    assert links(third) == links(second)[4:] * 2
    with pytest.raises(InputError, match="among the inputs"):
        run(tmp_path / "a.csv", "b.csv", "--corrections", second)


def test_a_review_that_cannot_be_followed_is_kept_and_named(tmp_path, run):
    first = run(write(tmp_path / "a.csv", "term\nseizure\naspirin\nconvulsion\n"))
    second = run(review(first, {"verdict": "maybe"}, {"kb_id": "X9"}), "b.csv")
    assert links(second)[:2] == [("012", "Seizure", "maybe"), ("X9", "Aspirin", "")]
    assert "line 2: the review is left as it is" in run.stderr and "line 3: the review" in run.stderr
    assert "pass the sheet as --corrections" in run.stderr


def test_the_page_lists_each_wording_once_with_its_rows(tmp_path, run):
    terms = "seizure", "seizure", "aspirin 75 mg", "aspirin 300 mg", "<b>zzz", ""
    page = run(write(tmp_path / "a.csv", "id,term\n" + "".join(f"1,{term}\n" for term in terms)), "a.html").read_text()
    assert page.count("<li><span>2 rows") == 2 and page.count("<li><span>1 row") == 1
    assert "&lt;b&gt;zzz" in page and "<b>zzz" not in page


def test_another_vocabulary_gets_columns_of_its_own(tmp_path, run):
    first = run(write(tmp_path / "a.csv", "term\nseizure\n"))
    [row] = records(run(first, "b.csv", kb=write(tmp_path / "kb.csv", "id,name\nS1,Seizure\n")))
    assert (row["kb_id"], row["kb_id_2"]) == ("012", "S1")


def test_a_workbook_goes_round_the_loop(tmp_path, run):
    book = load_workbook(run(write(tmp_path / "a.csv", "term\n=zzz\n=zzz\n"), "b.xlsx"))
    book.active["C2"], book.active["G2"] = "007", "accept"
    book.save(reviewed := tmp_path / "reviewed.xlsx")
    sheet = load_workbook(run(reviewed, "c.xlsx", "--corrections", reviewed)).active
    assert [(row[1], row[2], row[6]) for row in sheet.values][1:] == [("=zzz", "007", "accept"), ("=zzz", "007", None)]
