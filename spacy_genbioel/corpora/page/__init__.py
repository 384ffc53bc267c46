"""One self-contained page for reading and reviewing links. Its script only adds to what reads without it."""

from .documents import write_html
from .sheet import write_wordings
from .wordings import DOUBTFUL_BELOW

__all__ = ["DOUBTFUL_BELOW", "write_html", "write_wordings"]
