"""Imports point one way, those inside functions and those for type checkers too."""

import ast
from importlib.util import resolve_name

from .helpers import ROOT

PACKAGE = "spacy_genbioel"
# A part may import those on earlier lines.
LAYERS = """
core
kb
generator embeddings mentions tagger
table
retrieval
ranking
finding
linking
corpora
evaluation mapping
train
pipeline
spark
cli
__init__ __main__
training
benchmarks
tests
"""
RANKS = {part: rank for rank, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def part_of(module):
    """A package's own names, as in `from spacy_genbioel import Linker`, are those of its `__init__`."""
    first, second, *_ = *module.split("."), ""
    return first if first != PACKAGE else second if second in RANKS else "__init__"


def wrong_imports(source, package, own):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_from = isinstance(node, ast.ImportFrom)
            prefix = resolve_name("." * node.level + (node.module or ""), package) + "." if is_from else ""
            for part in {part_of(prefix + alias.name) for alias in node.names} & RANKS.keys() - {own}:
                if RANKS[part] >= RANKS[own]:
                    yield f"line {node.lineno} imports {part}"


def test_no_part_imports_a_later_one():
    wrong = {}
    for path in (path.relative_to(ROOT) for top in (PACKAGE, "training") for path in (ROOT / top).rglob("*.py")):
        own = path.parts[1].removesuffix(".py") if path.parts[0] == PACKAGE else path.parts[0]
        assert own in RANKS, f"give {own} a place in LAYERS"
        if found := list(wrong_imports((ROOT / path).read_bytes(), ".".join(path.parent.parts), own)):
            wrong[str(path)] = found
    assert wrong == {}


def test_every_way_to_import_is_seen():
    wrong = [
        "def late():\n from ..pipeline.linker import x",
        "from .. import cli",
        "from .. import Linker",
        "import spacy_genbioel.train.run",
        "from training import datasets",
    ]
    assert all(list(wrong_imports(source, f"{PACKAGE}.kb", "kb")) for source in wrong)
    assert not list(wrong_imports("import spacy\nfrom . import store\nfrom ..core import files", f"{PACKAGE}.kb", "kb"))
