"""Whatever a vocabulary file holds, it gives sound concepts or an error that names it, in linear time."""

import csv
import io
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_genbioel import InputError
from spacy_genbioel.kb.concept import KINDS

from ..helpers import DICTIONARY, ROOT, run_python, write
from .reading import read, write_all
from .test_ontologies import GRAPH, OBO
from .test_releases import OMOP, SNOMED, TAXONOMY, UMLS
from .test_tables import SAMPLES

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "150"))
MESH = (
    "<S><DescriptorRecord><DescriptorUI>D1</DescriptorUI><DescriptorName><String>a</String></DescriptorName>"
    "<TreeNumberList><TreeNumber>C1.2</TreeNumber></TreeNumberList></DescriptorRecord></S>"
)
FILES = {name: text for name, (text, *_) in SAMPLES.items()} | {"a.obo": OBO, "a.txt": DICTIONARY, "a.xml": MESH}
SOURCES = [*({name: text} for name, text in FILES.items()), *[OMOP, SNOMED, TAXONOMY, UMLS, {"a.obo": OBO}] * 4]
MARKS = ["", *'\t\n\r ,;|"\\:![]{}<>#-\0²\x85\ufeff', "||", "\t|\t", "[Term]\n", "id: ", "synonym: "]
edits = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 5, 20, 999]), st.sampled_from(MARKS)), max_size=4)
KEYS = "concept_id canonical_name aliases alias_kinds alias_sources parents id lbl meta val pred sub obj type".split()
values = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", " ", "a", "exact", "is_a", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=8,
)


def assert_read_or_named(files):
    with TemporaryDirectory() as scratch:
        folder = write_all(Path(scratch), files)
        try:
            concepts = read(folder if len(files) > 1 else folder / next(iter(files)), codes_of="UMLS")
        except InputError as error:
            assert str(error).startswith(scratch)
            return
    for concept in concepts.values():
        texts = (*concept.all_ids, *concept.names, *concept.types, *concept.parents, *concept.xrefs)
        assert concept.names and all(text.strip().encode() for text in texts)
        assert len(concept.names) == len(concept.kinds) == len(concept.name_sources) and {*concept.kinds} <= {*KINDS}


@settings(max_examples=EXAMPLES * 2)
@given(st.sampled_from(SOURCES), st.integers(0, 9), edits)
def test_edited_files(files, number, edits):
    name = list(files)[number % len(files)]
    text = files[name]
    for share, length, mark in edits:
        place = int(share * len(text))
        text = text[:place] + mark + text[place + length :]
    assert_read_or_named(files | {name: text})


def replaced(content, steps, value):
    if not steps or not content or not isinstance(content, list | dict):
        return value
    keys = list(content if isinstance(content, dict) else range(len(content)))
    key, copy = keys[steps[0] % len(keys)], content.copy()
    copy[key] = replaced(content[key], steps[1:], value)
    return copy


@settings(max_examples=EXAMPLES)
@given(st.lists(st.integers(0, 6), max_size=7), values)
def test_json_of_any_shape(steps, value):
    record = dict.fromkeys(KEYS[:6], ["exact"])
    assert_read_or_named({"a.json": json.dumps({"graphs": [replaced(GRAPH, steps, value)]})})
    assert_read_or_named({"a.json": json.dumps(value)})
    assert_read_or_named({"a.jsonl": json.dumps(replaced(record, steps, value))})


@settings(max_examples=EXAMPLES)
@given(st.lists(st.text('aé ,;|\t"', max_size=8).filter(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_a_table_written_by_the_rules_keeps_every_row(names, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name"), *enumerate(names)])
    with TemporaryDirectory() as scratch:
        concepts = read(write(Path(scratch) / "a.csv", text.getvalue()))
    assert [concept.canonical_name for concept in concepts.values()] == [" ".join(name.split()) for name in names]


def test_long_lines_and_long_chains_cost_what_their_size_warrants():
    result = run_python("-m", "tests.kb.long_lines", PYTHONPATH=ROOT)
    assert result.returncode == 0, result.stdout[-200:] + result.stderr[-2000:]
