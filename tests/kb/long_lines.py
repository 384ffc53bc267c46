"""Long repetitive values in each format, under caps that linear code stays far below and quadratic code passes.

python -m tests.kb.long_lines [ROUNDS] adds that many random values to the known ones.
"""

import random
import resource
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_genbioel import InputError

from ..fuzz.growth import allow
from ..helpers import write
from .reading import read

SIZE = 150_000
SECONDS_EACH = 8
KNOWN = [";", " ", "(", "a", "1", "_", '"', "\\", " {a", " (a", "a_", "/", "|", "\n"]
PIECES = [*KNOWN, *"\t,)!:=#[.", "E+", "http://", "<a>"]
DESCRIPTIONS = "id\teffectiveTime\tactive\tconceptId\ttypeId\tterm\n"
FORMS = [
    ("a.csv", 'id,name,synonyms,parents\n1,a,"x@x","@"\n'),
    ("a.csv", "id,name\n@,a\n"),
    ("a.csv", "@\nid,name\n1,a\n"),
    ("a.tsv", 'hgnc_id\tsymbol\tname\tstatus\n1\t"@\ta\t@\n'),
    ("a.txt", "@"),
    ("a.txt", "A000    a\nA@"),
    ("a.txt", DESCRIPTIONS + "1\t2\t1\t3\t900000000000003001\ta@b\n"),
    ("a.obo", "synonymtypedef: t @\n[Term]\nid: http://x/@\nname: a@\nxref: M:@\nis_a: @\nproperty_value: @ @\n"),
    ("a.obo", '[Term]\nid: 1\nsynonym: "a" EXACT @\ndef: "@\n'),
    ("a.xml", "<DescriptorRecord><ConceptList><Concept><RegistryNumber>@</RegistryNumber></Concept></ConceptList>"
     "</DescriptorRecord>"),
]  # fmt: skip


def many(row, count=30_000):
    return "".join(row.format(number, number + 1) for number in range(count))


def main(rounds, folder):
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    choices = random.Random(0)
    units = KNOWN + ["".join(choices.choices(PIECES, k=choices.randint(1, 3))) for _ in range(rounds)]
    files = (
        (name, form.replace("@", unit * (SIZE // len(unit) // (30 if "\n" in unit else 1))))
        for unit in units
        for name, form in FORMS
    )
    for name, text in files:
        print(ascii(text[:80]), flush=True)
        allow(SECONDS_EACH)
        with suppress(InputError):
            read(write(folder / name, text), codes_of="M")
    for name, text in (
        ("a.obo", many("[Term]\nid: T:{0}\nis_obsolete: true\nreplaced_by: T:{1}\n") + "[Term]\nid: T:30000\nname: a"),
        ("a.obo", "[Term]\nid: 1\n" + many('synonym: "{0}" []\nxref: M:{0}\n')),
        ("a.csv", "id,name,parent\n" + many("1,{0},{1}\n")),
        ("a.rrf", many("C1|ENG|P|L|PF|S|Y|A||||M|PT|{0}|{0}|0|N||\n")),
    ):
        allow(SECONDS_EACH)
        [concept] = read(write(folder / name, text), codes_of="M").values()
        assert len(concept.names) + len(concept.alt_ids) >= 30_000


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 0, Path(scratch))
