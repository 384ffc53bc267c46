"""From a cell to its concept."""

import gc
import tracemalloc

import pytest

from spacy_genbioel import Concept, Linker
from spacy_genbioel.mapping.cells import CellMapper
from spacy_genbioel.mapping.results import Status

from ..helpers import write

NAMES = {
    "atorvastatin": "Atorvastatin|Lipitor",
    "t1d": "Type 1 diabetes",
    "cancer": "Cancer",
    "asthma": "Asthma",
    "eczema": "Eczema",
    "mute": "Absent speech",
    "reflow": "No-reflow phenomenon",
    "brain": "Brain",
    "amygdala": "Amygdala",
    "mother": "Mother",
    "sodium": "Sodium|Na",
    "null": "Null cell",
    "unknown": "Unknown",
    "other": "Other disease",
}
KB = [Concept(key, tuple(names.split("|")), parents=("brain",) * (key == "amygdala")) for key, names in NAMES.items()]


@pytest.fixture(scope="module")
def mapper():
    return CellMapper(Linker.load(KB))


def corrected(tmp_path, *rows):
    path = write(tmp_path / "reviewed.csv", "\n".join(["mention,kb_id,verdict", *rows]))
    return CellMapper(Linker.load(KB, corrections=path))


def answer(mapper, cell):
    return mapper([cell])[cell].cells[:2]


@pytest.mark.parametrize(
    "cell, mention, kb_id",
    [
        (" type 1\ndiabetes ", "type 1 diabetes", "t1d"),
        ("asthma, no eczema", "asthma", "asthma"),
        ("mother has eczema, patient has asthma", "asthma", "asthma"),
        ("asthma; eczema", "asthma; eczema", "asthma|eczema"),
        ("absent speech", "absent speech", "mute"),
        ("no-reflow phenomenon", "no-reflow phenomenon", "reflow"),
        ("Na", "Na", "sodium"),
        ("unknown", "unknown", "unknown"),
    ],
)
def test_a_cell_is_linked_whole_or_by_what_it_holds(mapper, cell, mention, kb_id):
    assert answer(mapper, cell) == (mention, kb_id)


@pytest.mark.parametrize(
    "cell, kb_id",
    [
        ("Lipitor 20 mg tab", "atorvastatin"),
        ("type 1 diabetes, poorly controlled", "t1d"),
        ("Brain - Amygdala", "amygdala"),
        ("possible asthma", "asthma"),
    ],
)
def test_a_remark_does_not_hide_the_concept(mapper, cell, kb_id):
    assert answer(mapper, cell)[1] == kb_id


def test_among_several_concepts_the_first_is_taken_and_doubted(mapper):
    [result] = mapper([cell := "asthma that began soon after a bout of eczema"]).values()
    assert result.cells[:2] == (cell, "asthma") and result.cells[4].startswith("eczema Eczema")
    assert result.status is Status.DOUBTFUL


@pytest.mark.parametrize(
    "status, cells",
    [
        (Status.NO_VALUE, ["", "N/A", "NA", "#N/A", "#REF!", "NULL", "none", "not recorded", "--", "other", "12.5"]),
        (Status.ABSENT, ["no cancer", "cancer: no", "cancer ruled out", "denies asthma or eczema", "no cancer, 2019"]),
        (Status.ABSENT, ["mother had cancer", "family history of asthma", "asthma (mother)"]),
        (Status.UNLINKED, ["asthma " * 200 + "x"]),
    ],
)
def test_some_cells_get_no_link_but_can_still_be_corrected(mapper, status, cells):
    results = mapper(cells)
    assert {cell: (one.status, *one.cells[:4]) for cell, one in results.items()} == {
        cell: (status, cell, "", "", "") for cell in cells
    }


def test_an_accepted_wording_wins_over_every_rule_and_is_found_inside_cells(tmp_path):
    mapper = corrected(tmp_path, "NA,sodium,accept", "no talk,mute,accept", "wheezies,asthma,accept")
    assert [answer(mapper, cell)[1] for cell in ("NA", "no talk", "no wheezies")] == ["sodium", "mute", ""]
    assert answer(mapper, "bad wheezies since May") == ("wheezies", "asthma")


def test_a_rejected_link_comes_back_by_no_route(tmp_path):
    several = "asthma that began soon after a bout of eczema"
    mapper = corrected(tmp_path, "Lipitor,atorvastatin,reject", f"{several},asthma,reject", "cancer screen,,no mention")
    for cell in "Lipitor", "Lipitor 20", "on Lipitor", "Lipitor 20 mg tab at bedtime":
        assert "atorvastatin" not in str(mapper([cell])[cell].cells)
    assert [answer(mapper, cell)[1] for cell in (several, "cancer screen", "cancer")] == ["eczema", "", "cancer"]


def test_a_verdict_on_a_part_does_not_decide_a_cell_that_says_more(tmp_path):
    mapper = corrected(tmp_path, "diabetes,t1d,reject", "cancer,cancer,accept")
    cells = "diabetes, type 1, treated", "Lipitor 20 mg since her cancer"
    assert [answer(mapper, cell)[1] for cell in cells] == ["t1d", "atorvastatin"]


def test_a_value_is_linked_once_while_the_cache_holds_it(mapper, monkeypatch):
    mapper, asked = CellMapper(mapper.linker), []
    link = mapper.linker.link
    monkeypatch.setattr(
        mapper.linker, "link", lambda mentions: link([asked.append(one.text) or one for one in mentions])
    )
    monkeypatch.setattr("spacy_genbioel.mapping.cells.CACHED_CELLS", 2)
    for batch in ["asthma", "eczema", "asthma"], ["asthma"], ["cancer"], ["asthma", "eczema"]:
        assert set(mapper(batch)) == set(batch)
    assert asked == ["asthma", "eczema", "cancer", "eczema"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_memory_does_not_grow_with_the_rows(tmp_path, run, monkeypatch, suffix):
    def peak(rows):
        text = write(tmp_path / "a.csv", "id,term\n" + "".join(f"P{row},seizure\n" for row in range(rows)))
        sheet = run(text, f"b.{suffix}")
        gc.collect()
        tracemalloc.start()
        run(sheet, f"c.{suffix}")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    linker = Linker.load(KB)
    monkeypatch.setattr("spacy_genbioel.cli.options.Linking.load", lambda _: linker)
    monkeypatch.setattr("spacy_genbioel.mapping.rows._BATCH_ROWS", 50)
    few, many = peak(300), peak(1300)
    assert many - few < 1000 * 200  # a row that was kept would take several hundred bytes
