"""The OBO flat file format, versions 1.2 and 1.4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.files import numbered_lines
from ..concept import Concept
from .options import ReadOptions

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_TRAILER = re.compile(r"\s(?:!(?:\s|$)|\{[\w:/.#-]+=).*")  # a comment, or {qualifier="..."}
_ESCAPE = re.compile(r"\\(.)")
_SYNONYM_TAGS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
_PLAIN_TAGS = {"id", "name", "alt_id", "namespace", "is_obsolete", "replaced_by", "xref", "default-namespace"}


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], value).strip()


def _stanzas(path: Path) -> Iterator[tuple[str, int, dict[str, list[str]]]]:
    kind, first_line = "header", 1
    tags: dict[str, list[str]] = defaultdict(list)
    for number, line in numbered_lines(path):
        line = line.strip()
        if line.startswith("["):
            yield kind, first_line, tags
            kind, first_line, tags = line[1:].partition("]")[0].lower(), number, defaultdict(list)
            continue
        tag, colon, value = line.partition(":")
        tag = tag.strip().lower()
        if tag == "def" or tag in _SYNONYM_TAGS:
            quoted = _QUOTED.match(value.strip())
            if not quoted:
                raise InputError(f"the text of {tag} must be in double quotes", path, number)
            tags["def" if tag == "def" else "synonym"].append(_unescape(quoted[1]))
        elif tag in _PLAIN_TAGS:
            tags[tag].append(_unescape(_TRAILER.sub("", value)))
        elif not colon and kind != "header" and not line.startswith(("!", "#")):
            raise InputError("expected `tag: value`", path, number)
    yield kind, first_line, tags


def read_obo(path: Path, options: ReadOptions) -> Iterator[Concept]:
    """Obsolete terms are left out; the id of one becomes an alternate id of the term that replaced it."""
    default_types: list[str] = []
    retired: dict[str, list[str]] = defaultdict(list)
    terms = []
    for kind, line, tags in _stanzas(path):
        if kind == "header":
            default_types = tags["default-namespace"]
        elif kind == "term":
            if len(tags["id"]) != 1 or not tags["id"][0]:
                raise InputError("a [Term] needs one id", path, line)
            if "true" in map(str.lower, tags["is_obsolete"]):
                if len(tags["replaced_by"]) == 1:
                    retired[tags["replaced_by"][0]] += tags["id"]
            elif tags["name"] or tags["synonym"]:  # imported terms are often bare ids
                terms.append(tags)
    for tags in terms:
        codes = [xref.split()[0] for xref in tags["xref"] if xref.partition(":")[0] == options.codes_of]
        yield Concept(
            tags["id"][0],
            (*tags["name"], *tags["synonym"]),
            tuple(dict.fromkeys(tags["alt_id"] + retired[tags["id"][0]] + codes)),
            tuple(tags["namespace"] or default_types),
            " ".join(tags["def"]),
        )
