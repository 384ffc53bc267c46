"""What a service needs: no text waits for the compiler, and no start does after the first."""

import pytest

from .helpers import ROOT, run_python

COUNTING = """
import gc, sys, spacy, spacy_genbioel
from numba.core.dispatcher import Dispatcher

def loops():
    return [one for one in gc.get_objects() if isinstance(one, Dispatcher) and "genbioel" in one.py_func.__module__]

def signatures():
    return {(one.py_func.__qualname__, str(signature)) for one in loops() for signature in one.signatures}
"""
TEXTS = """
from spacy_genbioel import Mention
nlp = spacy.blank("en")
component = nlp.add_pipe(sys.argv[2], config={"kb": sys.argv[1], "spans_key": "sc", "mode": sys.argv[3]})
nlp.initialize()
before = signatures()
texts = ["", "x", open(sys.argv[4]).read(), "Diabetes mellitus (DM), breast and ovarian cancer. DM. EARS: a cold"]
list(nlp.pipe(texts)), list(map(nlp, texts))
linker = component.linker
for text in "cold", "DM", "diabtes", "C. elegans", "breast and ovarian cancer", "sore chilly cold head " * 20, "糖尿病":
    linker.link([text]), linker.link([Mention(text, "DISEASE", "He has ", " today.")])
assert signatures() == before, signatures() - before
"""


@pytest.mark.parametrize(
    ("component", "mode"),
    [("genbioel_finder", "hybrid"), ("genbioel_linker", "hybrid"), ("genbioel_linker", "generative")],
)
def test_after_initialize_no_text_needs_another_loop(kb_file, component, mode):
    result = run_python("-c", COUNTING + TEXTS, kb_file, component, mode, ROOT / "examples/abstract.txt")
    assert result.returncode == 0, result.stderr


# Permissions do not stop root, so writing is refused where Python would do it.
READ_ONLY = """
import os
def refuse(event, arguments):
    if event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        raise PermissionError(30, "Read-only file system")
"""
ONE_LOOP = """
import numpy
from spacy_genbioel.core.kernels import kept_items
assert len(kept_items(numpy.zeros((1, 3), int))[0]) == len(kept_items(numpy.zeros((3, 1), "int32"))[0]) == 3
print(sum(kept_items.stats.cache_hits.values()), sum(kept_items.stats.cache_misses.values()))
"""


def test_loops_load_from_a_cache_that_cannot_be_written(tmp_path):
    first = "import numpy; from spacy_genbioel.core.kernels import kept_items; kept_items(numpy.zeros((1, 3), int))"
    assert run_python("-c", first, NUMBA_CACHE_DIR=tmp_path).returncode == 0
    result = run_python(
        "-c", f"import sys\n{READ_ONLY}\nsys.addaudithook(refuse)\n{ONE_LOOP}", NUMBA_CACHE_DIR=tmp_path
    )
    assert result.stdout.split() == ["1", "1"], result.stderr
