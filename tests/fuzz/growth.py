"""Long repetitive inputs, under caps that linear code stays far below and quadratic code passes many times over.

python -m tests.fuzz.growth [ROUNDS] adds that many random inputs to the known ones.
"""

import random
import resource
import sys

import spacy
from spacy.tokens import Doc, Span

from spacy_genbioel.kb import normalize as forms
from spacy_genbioel.mentions.abbreviations import expand, find_abbreviations
from spacy_genbioel.mentions.composites import splittings
from spacy_genbioel.mentions.context import mentions_in
from spacy_genbioel.pipeline.extensions import register_extensions
from spacy_genbioel.pipeline.loading import load_ner

SIZE = 200_000
SECONDS_EACH = 20
PIECES = [*" \n()[],;.-/+'=:aAs1α\u0301\u0316\u0f73", " and ", " of ", "AB", "(AB)", "acute bout ", "'s", "pre "]
KNOWN = [
    ("(", " ", "x"),
    ("(ab", " ", "x"),
    ("a", "\n", "(AB)"),
    ("acute bout (AB) ", "AB ", ""),
    ("", "x of ", "\ny\nz and b"),
    ("q", "\u0301\u0316", ""),
    ("q", "\u0f73", ""),
    ("", "a-", ""),
]


def allow(seconds):
    used = resource.getrusage(resource.RUSAGE_SELF)
    resource.setrlimit(resource.RLIMIT_CPU, (int(used.ru_utime + used.ru_stime) + seconds, resource.RLIM_INFINITY))


def parse(text):
    name = forms.normalize(text)
    forms.written_form(text), forms.head_of(text), forms.loosen(forms.plain_words(name))
    expand(text, find_abbreviations(text).first), splittings(text)
    mentions_in(text, [(start, len(text), "X") for start in range(0, len(text), 10)], 100)


def chained_definitions(count):
    steps = (f"acute AZ{step} x AZ{step} z{step + 1} (AZ{step + 1})." for step in range(count))
    return " ".join(["acute zone0 (AZ0).", *steps])


def assign_ids(count):
    register_extensions()
    doc = Doc(spacy.blank("en").vocab, words=["fever"] * count)
    doc.ents = doc.spans["all"] = [Span(doc, place, place + 1, "X") for place in range(count)]
    doc.spans["pairs"] = [Span(doc, place, place + 2, "X") for place in range(count - 1)]
    for span in [*doc.ents, *doc.spans["pairs"]]:
        span._.kb_id = "F"
    assert {span.kb_id_ for spans in (doc.ents, *doc.spans.values()) for span in spans} == {"F"}


def main(rounds):
    tokenizer, choices = load_ner().tokenizer, random.Random(0)
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    drawn = [["".join(choices.choices(PIECES, k=choices.randint(1, 3))) for _ in range(3)] for _ in range(rounds)]
    for head, unit, tail in KNOWN + drawn:
        print(ascii((head, unit, tail)), flush=True)
        allow(SECONDS_EACH)
        parse(text := head + unit * (SIZE // len(unit)) + tail)
        assert tokenizer(text).text == text
    for unit in "=", "'s", "=:.", "a:":
        allow(SECONDS_EACH)
        assert tokenizer(unit * 30_000).text == unit * 30_000
    allow(SECONDS_EACH)
    assert len(find_abbreviations(chained_definitions(1000)).first) >= 1000
    assign_ids(10_000)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
