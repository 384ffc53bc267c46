"""Text whose findings are marked with their assertions."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent
SIGNS = {"present": "", "absent": "-", "possible": "?", "family": "^"}
MARK = re.compile(r"\{([-?^]?)([^{}]*)\}")

SENTENCES = [line for line in (FOLDER / "sentences.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
NOTES = (FOLDER / "notes.txt").read_text("utf-8").split("====\n")[1:]


def unmarked(marked):
    """The plain text and its spans."""
    spans, removed = [], 0
    for mark in MARK.finditer(marked):
        spans.append((mark.start() - removed, mark.start() - removed + len(mark[2])))
        removed += len(mark[0]) - len(mark[2])
    return MARK.sub(r"\2", marked), spans


def remarked(asserter, marked):
    """The same text with the asserter's marks."""
    assertions = iter(asserter(*unmarked(marked)))
    return MARK.sub(lambda mark: "{" + SIGNS[next(assertions)] + mark[2] + "}", marked)
