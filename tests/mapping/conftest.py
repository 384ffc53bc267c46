import csv
from functools import cache

import pytest

from spacy_genbioel.linking.model import Model
from spacy_genbioel.mapping.results import COLUMNS

from ..helpers import ROOT, genbioel

TERMS = ROOT / "examples/terms.csv"
ADDED = list(COLUMNS)


def table(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, delimiter=delimiter))


def records(path):
    header, *rows = table(path)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture(scope="package", autouse=True)
def one_model():
    """The default model takes longer to load than these sheets take to map."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Model, "open", cache(Model.open))
        yield


@pytest.fixture
def run(tmp_path):
    """Maps a file, and gives the output's path. `run.stderr` is what the command said."""

    def run(sheet, output="out.csv", *options, column="term", kb=TERMS):
        result = genbioel("map", sheet, "--column", column, "-o", tmp_path / output, "--kb", kb, *options)
        assert result.exit_code == 0 and not result.stdout
        run.stderr = result.stderr
        return tmp_path / output

    return run
