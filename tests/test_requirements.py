"""The declared ranges are those that `make test-oldest` tries."""

import json
from configparser import ConfigParser

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from .helpers import ROOT


def versions(lines, operator):
    requirements = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {
        one.name: [Version(part.version) for part in one.specifier if part.operator == operator] for one in requirements
    }


OLDEST = versions((ROOT / "constraints-oldest.txt").read_text().splitlines(), "==")


def test_every_requirement_has_its_floor_among_the_oldest_constraints():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lists = setup["options"]["install_requires"], *setup["options.extras_require"].values()
    assert versions("\n".join(lists).splitlines(), ">=") == OLDEST


def test_the_shipped_ner_loads_on_the_oldest_spacy_without_a_warning():
    meta = json.loads((ROOT / "spacy_genbioel/assets/ner/meta.json").read_text())
    assert OLDEST["spacy"][0] in SpecifierSet(meta["spacy_version"])
