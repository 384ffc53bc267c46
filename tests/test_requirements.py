import json
from configparser import ConfigParser

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from .helpers import ROOT


def test_the_shipped_ner_loads_on_the_oldest_spacy_without_a_warning():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    [spacy] = (one for one in map(Requirement, setup["options"]["install_requires"].split()) if one.name == "spacy")
    [oldest] = (part.version for part in spacy.specifier if part.operator == ">=")
    meta = json.loads((ROOT / "spacy_genbioel/assets/ner/meta.json").read_text())
    assert oldest in SpecifierSet(meta["spacy_version"])
