"""Oversized input is refused early, within a cap on memory and CPU time."""

import gzip
import sys
import zlib

import pytest

from .helpers import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from spacy_genbioel.cli import main
main()
"""


@pytest.mark.parametrize(
    "command, name, block, message",
    [
        (["link"], "notes.txt.gz", b"word " * 199 + b"word\n", "over the limit of 20,000,000 characters"),
        (["kb", "info"], "terms.jsonl.gz", b"x" * 1000, "line 1: the line reaches the limit"),
    ],
    ids=["text", "line"],
)
def test_four_gigabytes_in_a_small_archive(tmp_path, command, name, block, message):
    (tmp_path / name).write_bytes(gzip.compress(block * 10_000) * 400)
    result = run_python("-c", CAPPED, *command, tmp_path / name, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
    assert result.returncode == 1 and name in result.stderr and message in result.stderr, result.stderr


def test_docbins_that_unpack_to_four_gigabytes(tmp_path):
    for name, level, pack in ("a.spacy", 9, bytes), ("a.spacy.gz", 0, gzip.compress):
        packer = zlib.compressobj(level)
        first, later = (pack(packer.compress(bytes(10_000_000)) + packer.flush(zlib.Z_FULL_FLUSH)) for _ in range(2))
        (tmp_path / name).write_bytes(first + later * 400)
    result = run_python("-c", CAPPED, "link", tmp_path, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
    assert result.returncode == 1 and result.stderr.count("over the limit of 1,000,000,000 bytes") == 2, result.stderr


def test_large_corpora_are_read_and_written_in_linear_time(tmp_path):
    result = run_python("-m", "tests.corpora.growth", tmp_path, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
    assert result.returncode == 0, result.stdout + result.stderr
