"""Large and repetitive corpora, under caps that linear code stays far below and quadratic code passes.

python -m tests.corpora.growth FOLDER
"""

import json
import resource
import sys
from pathlib import Path

from spacy_genbioel.corpora.writing import write_documents

from ..fuzz.growth import allow
from .helpers import read, relinked

COUNT, LONG = 30_000, 1_000_000


def bioc_passage(number):
    location = f'<location offset="{number * 205 + 3}" length="4"/>'
    note = f"<annotation>{location}<text>gout</text></annotation>"
    return f"<passage><offset>{number * 205}</offset><text>β gout{' ' * 197}</text>{note}</passage>"


def cases():
    """A file's name and content, how many annotations are read from it, and a format to write."""
    passages = "".join(map(bioc_passage, range(COUNT)))
    yield "a.xml", f"<collection><document>{passages}</document></collection>", COUNT, "bioc"
    yield "a.xml", f'<collection a="{"x" * 30 * LONG}"><document/></collection>', 0, "jsonl"
    yield "a.pubtator", "1|t|gout\n" * COUNT + "1\t0\t4\tgout\n" * COUNT, COUNT, "pubtator"
    yield "a.pubtator", f"1|t|{'x' * LONG}\n" + f"1\t0\t{LONG}\tx\n" * COUNT, 0, "pubtator"
    yield "a.pubtator", "1|t|x\n1\t0\t1\tx\tX\t" + "(Tax:" * COUNT + "".join(f"{n}|" for n in range(COUNT)), 1, "tsv"
    yield "a.jsonl", json.dumps({"text": "x" * LONG, "spans": [{"start": 0, "end": LONG}] * COUNT}), 0, "jsonl"
    entities = "".join(f"T{n}\tX 0 4\tgout\nN{n}\tReference T{n} A:1\nA{n}\tNot T{n}\n" for n in range(COUNT))
    yield "a.ann", entities, COUNT, "brat"
    yield (
        "a.ann",
        "\n".join(head + unit * COUNT * 3 + "!" for head in ("T", "N1 ", "E1 ", "T1 X ") for unit in "1 :;"),
        0,
        "tsv",
    )
    yield "a.concept", "1||0|4||X||a gouty toe, or two of them||D1\n" * COUNT, COUNT, "tsv"


def main(folder):
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    (folder / "a.txt").write_text("gout")
    for number, (name, content, count, format) in enumerate(cases()):
        print(number, name, flush=True)
        allow(20)
        (folder / name).write_text(content)
        documents, _ = read(folder / name)
        assert sum(len(document.annotations) for document in documents) == count
        write_documents(map(relinked, documents), format, folder / f"out{number}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
