"""A workbook comes back whole, and a text file becomes a workbook."""

import re
from datetime import date, datetime
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from spacy_genbioel import InputError

from ..helpers import write
from .conftest import ADDED, records, table

SHEET = "xl/worksheets/sheet2.xml"


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(path, changes):
    """A copy of the workbook, with some parts changed or, where the change gives None, left out."""
    with ZipFile(copy := path.with_name(f"edited-{path.name}"), "w") as archive:
        for name, content in parts(path).items():
            if content := changes.get(name, bytes)(content):
                archive.writestr(name, content)
    return copy


def values(path, **options):
    return [list(row) for row in load_workbook(path, **options).worksheets[-1].values]


@pytest.fixture
def workbook(tmp_path):
    book = Workbook()
    book.active.append(["Read me", "=Data!B4"])
    sheet = book.create_sheet("Data")
    rows = [
        ["Ward 4"],
        [],
        ["term", "n", "twice", "seen", "note"],
        ["seizure", -5, "=B4*2", date(2024, 5, 1), "=1+1"],
        [],
        ["aspirin", 7, None, datetime(2024, 5, 1, 8, 30), "+ve"],
        ["zzz qqq", 1234567890123456789, 0.25, True, "-5"],
    ]
    for row in rows:
        sheet.append(row)
    sheet["E4"].data_type = "s"
    sheet["A3"].font, sheet["B6"].number_format = Font(bold=True), "000"
    sheet.column_dimensions.group("C", "Z", hidden=True)
    book.save(tmp_path / "a.xlsx")
    return edited(tmp_path / "a.xlsx", {SHEET: lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>-10</v>", xml)})


def test_a_workbook_keeps_everything(workbook, run):
    output = run(workbook, "out.xlsx")
    before, after = parts(workbook), parts(output)
    assert {name for name in before if before[name] != after[name]} == {SHEET, "xl/styles.xml"}
    for options in {}, {"data_only": True}, {"read_only": True}:
        assert [row[:5] for row in values(output, **options) if row] == [
            row for row in values(workbook, **options) if row
        ]
    assert values(output, data_only=True)[3][2] == -10
    sheet = load_workbook(output)["Data"]
    assert [cell.value for cell in sheet[3][5:]] == ADDED and sheet["F3"].font.bold
    assert (sheet["E4"].data_type, sheet["B6"].number_format) == ("s", "000")
    assert (sheet["G4"].value, sheet["G4"].number_format) == ("012", "@") and 0.8 < sheet["I4"].value <= 1
    assert [(one.min, one.max) for one in sheet.column_dimensions.values() if one.hidden] == [(3, 5), (12, 26)]
    [rule] = sheet.data_validations.dataValidation
    assert str(rule.sqref) == "K4:K7" and "accept,reject" in rule.formula1


def test_a_workbook_as_text_has_its_values_and_no_formula(workbook, run):
    assert [row[:5] for row in table(run(workbook))] == [
        ["Ward 4"],
        [],
        ["term", "n", "twice", "seen", "note"],
        ["seizure", "-5", "-10", "2024-05-01", "'=1+1"],
        [],
        ["aspirin", "007", "", "2024-05-01 08:30:00", "'+ve"],
        ["zzz qqq", "1.234567890123457e+18", "0.25", "True", "-5"],
    ]
    assert "only xlsx output keeps the workbook's other sheets" in run.stderr


def test_rows_that_have_only_a_format_stay_in_xlsx_and_are_no_lines_of_text(tmp_path, run):
    (book := Workbook()).active.append(["term"])
    book.active["A2"], book.active["A90"].font = "seizure", Font(bold=True)
    book.save(path := tmp_path / "a.xlsx")
    assert len(table(run(path))) == 2 and load_workbook(run(path, "b.xlsx")).active["A90"].font.bold


def test_a_formula_with_no_result_is_pointed_out(workbook, tmp_path, run):
    run(tmp_path / "a.xlsx")
    assert "line 4: a formula with no saved result" in run.stderr


def test_text_becomes_a_workbook_in_which_only_plain_numbers_are_numbers(tmp_path, run):
    text = "id,term,n,code,note\n007,seizure,-5,250.00,=1+1\n10,=zzz(1),2.5,401.9, a_x0041_\n"
    sheet = load_workbook(run(write(tmp_path / "a.csv", text), "out.xlsx")).active
    assert [list(row[:4]) for row in sheet.values][1:] == [
        ["007", "seizure", -5, "250.00"],
        ["10", "=zzz(1)", 2.5, "401.9"],
    ]
    assert (sheet["E2"].value, sheet["F3"].value) == ("=1+1", "=zzz(1)")
    assert "f" not in {cell.data_type for row in sheet for cell in row}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:K3")
    assert records(run(tmp_path / "out.xlsx"))[1]["note"] == " a_x0041_"


def test_doubtful_and_unlinked_rows_stand_out(tmp_path, run):
    sheet = write(tmp_path / "a.csv", "term\nseizure\nzzz qqq\n \n")
    unlinked, doubtful = (
        [cell.fill.fgColor.rgb for cell in load_workbook(run(sheet, "out.xlsx", "--threshold", threshold)).active["C"]]
        for threshold in (0.5, 0)
    )
    assert unlinked[0] == unlinked[1] == unlinked[3] == doubtful[1]
    assert len({unlinked[1], unlinked[2], doubtful[2]}) == 3


def test_sorting_by_a_filter_or_a_table_takes_the_new_columns_along(tmp_path, run):
    book = Workbook()
    for sheet in book.active, book.create_sheet("Other"):
        sheet.append(["id", "term"]), sheet.append([1, "seizure"])
    book.active.auto_filter.ref = "A1:B2"
    book["Other"].add_table(Table(displayName="Terms", ref="A1:B2"))
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match='"Sheet", "Other" each have a column "term"; choose one with --sheet'):
        run(path)
    book = load_workbook(run(run(path, "b.xlsx", "--sheet", "other"), "c.xlsx", "--sheet", "Sheet"))
    terms = book["Other"].tables["Terms"]
    assert book.active.auto_filter.ref == terms.ref == terms.autoFilter.ref == "A1:H2"
    assert terms.column_names == ["id", "term", *ADDED]


def test_mapping_again_changes_nothing(workbook, run):
    first = run(workbook, "b.xlsx")
    assert parts(run(first, "c.xlsx")) == parts(first)


def test_a_workbook_as_other_programs_write_it(tmp_path, run):
    """It has a prefix on its tags, one that only an attribute names, no cell references and no styles."""
    sheet = b"""<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:own="urn:own"
      xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" mc:Ignorable="own"><x:sheetData>
      <x:row><x:c t="inlineStr"><x:is><x:t>term</x:t></x:is></x:c></x:row>
      <x:row><x:c t="inlineStr"><x:is><x:r><x:t>sei</x:t></x:r><x:r><x:t><![CDATA[zure]]></x:t></x:r>
      <x:rPh sb="0" eb="1"><x:t>guide</x:t></x:rPh></x:is></x:c></x:row></x:sheetData></x:worksheet>"""
    Workbook().save(tmp_path / "a.xlsx")
    changes = {"xl/worksheets/sheet1.xml": lambda _: sheet, "xl/styles.xml": lambda _: None}
    output = run(edited(tmp_path / "a.xlsx", changes), "out.xlsx")
    assert b'xmlns:own="urn:own"' in parts(output)["xl/worksheets/sheet1.xml"]
    assert load_workbook(output).active["C2"].number_format == "@"
    assert values(output)[1][:3] == ["seizure", "seizure", "012"]


@pytest.mark.parametrize(
    "part, damage",
    [
        (SHEET, lambda xml: xml[:-30]),
        (SHEET, lambda xml: xml.replace(b'<row r="6"', b'<row r="2"')),
        (SHEET, lambda xml: xml.replace(b'min="3"', b'min="Smith"')),
        (SHEET, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml),
        (SHEET, lambda xml: xml.replace(b"</is>", b"<a>" * 5000 + b"</a>" * 5000 + b"</is>", 1)),
        ("xl/styles.xml", lambda xml: xml[:50]),
    ],
    ids=["cut", "order", "width", "DTD", "deep", "styles"],
)
def test_a_damaged_workbook_is_named(workbook, run, part, damage):
    with pytest.raises(InputError, match="a.xlsx: the workbook is damaged"):
        run(edited(workbook, {part: damage}), "out.xlsx")
    assert not workbook.with_name("out.xlsx").exists()


def test_a_missing_column_or_sheet_is_named_with_those_that_there_are(workbook, run):
    with pytest.raises(InputError, match='sheet "Sheet" has "Read me"; sheet "Data" has "term", "n", "twice"'):
        run(workbook, column="diagnosis")
    with pytest.raises(InputError, match='no sheet "Two": it has "Sheet", "Data"'):
        run(workbook, "out.csv", "--sheet", "Two")


def test_what_xlsx_cannot_hold_is_refused(tmp_path, run, monkeypatch):
    with pytest.raises(InputError, match="line 2: a cell has over the 32,767 characters"):
        run(write(tmp_path / "a.csv", "term\n" + "a" * 32_768), "out.xlsx")
    monkeypatch.setattr("spacy_genbioel.mapping.xlsx.package.MAX_SHEET_ROWS", 2)
    with pytest.raises(InputError, match="over the 2 rows that xlsx holds; write CSV"):
        run(write(tmp_path / "a.csv", "term\na\nb\n"), "out.xlsx")
