"""The docs' `pycon` and `console` blocks. Those marked `sh` need data or hardware that tests do not have."""

import doctest
import re
import shlex
import shutil

import pytest

from .helpers import ROOT, genbioel

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("```(pycon|console)", page.read_text())
]


def without_scores(text):
    """Scores move in their last digit with the CPU's number format."""
    return re.sub(r"\b[01]\.\d\d\b", "0.00", text).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    if page.stem == "scispacy":
        pytest.importorskip("scispacy")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, block in re.findall(r"```(pycon|console)\n(.*?)```", page.read_text(), re.DOTALL):
        if kind == "pycon":
            assert (
                not doctest.DocTestRunner()
                .run(doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0))
                .failed
            )
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", block, re.MULTILINE):
            command = command.replace("make demo", "genbioel link examples/note.txt")
            result = genbioel(*shlex.split(command)[1:])
            assert result.exit_code == 0 and without_scores(result.stdout) == without_scores(shown), command
