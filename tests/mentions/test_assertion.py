import pickle
import sys
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel import InputError
from spacy_genbioel.mentions.assertion import ASSERTIONS, Asserter

from ..helpers import write
from .marked import MARK, NOTES, SENTENCES, remarked, unmarked

ASSERTER = Asserter()


def wrong(cases, asserter=ASSERTER):
    return [(case, found) for case in cases if (found := remarked(asserter, case)) != case]


def test_sentences_and_notes():
    assert wrong([*SENTENCES, *NOTES]) == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\xa0").replace("'", "’"),
        lambda text: f"İ 😀 ﬁ.\n\n{text}\n",
    ],
    ids=["crlf", "trailing spaces", "decomposed", "typeset", "after odd letters"],
)
def test_text_as_other_programs_save_it(saved):
    assert wrong(map(saved, [*SENTENCES, *NOTES])) == []


@pytest.mark.parametrize("width", range(50, 90, 3))
def test_wherever_a_line_is_wrapped(width):
    prose = (
        "I saw this young man in the clinic today, and he has had no {-headaches}, {-vomiting} or {-diplopia}. "
        "His maternal grandmother was diagnosed with {^glaucoma} and {^diabetes} in her sixties. His mother says that "
        "he has {tics}. There is no evidence of {-papilledema} or {-nystagmus}, and {-seizures} were not observed. "
        "He should return if {?fever} or {?drowsiness} develops, as {?meningitis} cannot be ruled out."
    )
    assert wrong([textwrap.fill(prose, width, break_on_hyphens=False)]) == []


def test_a_negation_in_a_span_counts_unless_it_is_the_names():
    text, spans = unmarked("{Nails are not hyperconvex}. {No reflexes}. {No speech}. {No seizures} or {ataxia}.")
    names = ["Hyperconvex nail", "Areflexia", "Absent speech", "Seizure", "Ataxia"]
    assert ASSERTER(text, spans, names) == ["absent", "present", "present", "absent", "absent"]
    assert ASSERTER(*unmarked("{Palate without cleft}, {ptosis}"), ["Cleft palate", "Ptosis"]) == ["absent", "present"]


def test_a_cue_that_is_itself_a_span_still_counts():
    assert wrong(["{Mother} has {^epilepsy}.", "{Negative} for {-fever}.", "{-Allergies}: none"]) == []


def test_nested_spans_agree_in_any_order():
    text = "No focal seizures. Absent speech."
    assert ASSERTER(text, [(26, 32), (9, 17), (3, 17), (19, 32), (9, 17)]) == [
        "present", "absent", "absent", "present", "absent"
    ]  # fmt: skip
    with pytest.raises(InputError, match="not within the text"):
        ASSERTER(text, [(30, 40)])


def test_a_users_cues(tmp_path):
    cues = {
        "absent_before": ["kein Hinweis auf", "нет"],
        "absent_after": ["was NAD"],
        "relative": ["Oma"],
        "pseudo": ["free"],
        "family_heading": ["Kin's health"],
    }
    cases = ["Kein Hinweis auf {-Ataxie}.", "Нет {-кашля}.", "{-Tremor} was NAD.", "Oma: {^Gicht}", "{Gluten}-free."]
    cases += ["Kin's health:\n{^gout}", "No {-fever}."]
    assert len(wrong(cases)) == len(cases) - 1
    file = write(tmp_path / "cues.toml", "".join(f"{kind} = {phrases}\n" for kind, phrases in cues.items()))
    for asserter in Asserter(cues), Asserter(file), pickle.loads(pickle.dumps(Asserter(str(file)))):
        assert wrong(cases, asserter) == []


@pytest.mark.parametrize(
    "content, cause",
    [
        ('negation = ["no"]', "'negation' is not a kind of cue; the kinds are absent_before"),
        ('stop = "but"', "stop must be a list of strings"),
        ('stop = ["but", " "]', "phrase 2 of stop must have from 1 to 12 words"),
        ('stop = ["but"]\nno trace of', "is not TOML.*line 2"),
        ("stop = " + "[" * 5000, "too deeply"),
    ],
    ids=range(5),
)
def test_bad_cues(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"cues.toml: .*{cause}"):
        Asserter(write(tmp_path / "cues.toml", content))


def test_the_language_can_be_given():
    assert wrong(["TIA: {ictus}"]) == [] == wrong(["TIA: {^ictus}"], Asserter(language="es"))
    with pytest.raises(InputError, match="expected en or es"):
        Asserter(language="de")


PIECES = sorted({piece for case in SENTENCES + NOTES for piece in MARK.sub(r" \2 ", case).split()})


@given(st.lists(st.sampled_from(PIECES) | st.sampled_from("\n\t :,.()?-") | st.characters(), max_size=40), st.data())
def test_any_text_and_spans(pieces, data):
    text = data.draw(st.sampled_from(["", " "])).join(pieces)
    offsets = st.integers(0, len(text))
    spans = list(map(sorted, data.draw(st.lists(st.tuples(offsets, offsets)))))
    found = ASSERTER(text, spans, ["x"] * len(spans))
    assert len(found) == len(spans) and set(found) <= set(ASSERTIONS)


def lines_run(work):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize(
    "unit",
    [
        "no {x}, ",
        "{x}, ",
        "{x} absent and ",
        "mother, ",
        "the {x} in ",
        "no ({x} ",
        "{x}: ",
        "{x} or\n",
        "{a. b}",
        "{x}? ",
        "?",
        "(a, {x}) ",
        "screen: ",
    ],
)
def test_work_is_linear(unit):
    ASSERTER("no x", [(3, 4)])
    small, large = (unmarked("No " + unit * count + "{x} were absent in mother") for count in (50, 400))
    assert lines_run(lambda: ASSERTER(*large)) < 9 * lines_run(lambda: ASSERTER(*small))
