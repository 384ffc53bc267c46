"""The OBO flat file format, versions 1.2 and 1.4."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...core.errors import InputError
from ...core.files import Source, numbered_lines
from ..concept import Concept
from .entries import LeftOut
from .ontology import SCOPES, Term, concepts_of, curie, synonym_kind
from .options import ReadOptions

_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_TRAILER = re.compile(r"\s(?:!(?:\s|$)|\{[\w:/.#-]+=)")  # the start of a comment, or of {qualifier="..."}
_ESCAPE = re.compile(r"\\(.)")
_SYNONYM_TAGS = {"synonym": "", **{f"{scope}_synonym": scope for scope in SCOPES}}


@dataclass
class _Header:
    types: list[str] = field(default_factory=list)
    idspaces: dict[str, str] = field(default_factory=dict)
    synonym_types: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's label and scope


def _unescape(value: str) -> str:
    return (
        _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], value) if "\\" in value else value
    ).strip()


def _split_trailer(value: str) -> tuple[str, str]:
    """A value, and its qualifiers without the comment."""
    trailer = _TRAILER.search(value)
    if not trailer:
        return value, ""
    return value[: trailer.start()], value[trailer.start() :].partition(" !")[0]


def _plain(value: str) -> str:
    return _unescape(_split_trailer(value)[0])


def _quoted(tag: str, value: str) -> tuple[str, str]:
    """The text in quotes that a value starts with, and the rest."""
    value = value.lstrip()
    if not (quoted := _QUOTED.match(value)):
        raise ValueError(f"the text of {tag} must be in double quotes")
    return _unescape(quoted[1]), value[quoted.end() :]


def _add_to_header(header: _Header, tag: str, value: str) -> None:
    first, rest = [*value.split(None, 1), "", ""][:2]
    if tag == "default-namespace":
        header.types.append(_plain(value))
    elif tag == "idspace" and rest:
        header.idspaces[first] = rest.split()[0]
    elif tag == "synonymtypedef":
        label, _, scope = rest.rpartition('"')
        header.synonym_types[first] = label, _plain(scope).lower()


def _add_synonym(term: Term, tag: str, value: str, header: _Header) -> None:
    text, rest = _quoted(tag, value)
    words = _plain(rest.partition("[")[0]).split()
    scope = words.pop(0).lower() if words and words[0].lower() in SCOPES else _SYNONYM_TAGS[tag]
    if not words:
        term.add_synonym(text, scope or "related")
        return
    label, usual_scope = header.synonym_types.get(words[0], ("", ""))
    scope = scope or (usual_scope if usual_scope in SCOPES else "related")
    term.add_synonym(text, synonym_kind(scope, f"{words[0]} {label}"))


def _add_to_term(term: Term, tag: str, value: str, header: _Header) -> None:
    if tag in _SYNONYM_TAGS:
        _add_synonym(term, tag, value, header)
    elif tag in ("xref", "xref_analog"):
        xref, qualifiers = _split_trailer(value)
        term.add_xref(_unescape(xref.partition(' "')[0]), qualifiers)
    elif tag == "is_a":
        parent, qualifiers = _split_trailer(value)
        if "gci_relation" not in qualifiers:  # which holds only in some species or stage
            term.parents.append(curie(_unescape(parent), header.idspaces))
    elif tag == "id":
        if term.id:
            raise ValueError("a [Term] needs one id, and this is its second")
        term.id = curie(_plain(value), header.idspaces)
    elif tag == "name":
        term.labels += filter(None, [_plain(value)])
    elif tag == "def":
        term.definition = term.definition or _quoted(tag, value)[0]
    elif tag == "namespace":
        term.types.append(_plain(value))
    elif tag == "alt_id":
        term.alt_ids.append(curie(_plain(value), header.idspaces))
    elif tag == "replaced_by":
        term.replaced_by.append(curie(_plain(value), header.idspaces))
    elif tag == "is_obsolete":
        term.obsolete = _plain(value).lower() == "true"
    elif tag == "property_value" and len(words := value.split(None, 1)) == 2:
        quoted = _QUOTED.match(words[1])
        term.add_property(words[0], _unescape(quoted[1] if quoted else words[1].split()[0]))


def _terms(source: Source) -> Iterator[Term]:
    header, in_header = _Header(), True
    term, first_line = None, 1

    def finished() -> Iterator[Term]:
        if term is not None:
            if not term.id:
                raise InputError("a [Term] needs one id", source, first_line)
            term.types = term.types or header.types
            yield term

    for number, line in numbered_lines(source):
        line = line.strip()
        if line.startswith("["):
            yield from finished()
            term = Term() if line[1:].partition("]")[0].lower() == "term" else None
            in_header, first_line = False, number
            continue
        tag, colon, value = line.partition(":")
        try:
            if in_header:
                _add_to_header(header, tag.strip().lower(), value)
            elif not colon and not line.startswith(("!", "#")):
                raise ValueError("expected `tag: value`")
            elif term is not None:
                _add_to_term(term, tag.strip().lower(), value, header)
        except ValueError as error:
            raise InputError(str(error), source, number) from None
    yield from finished()


def read_obo(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    return concepts_of(_terms(source), options, left_out)
