"""`genbioel kb info` and `genbioel kb show`."""

import json
from typing import Annotated, Any

from typer import Argument, Typer, echo

from ..core.errors import InputError
from . import options
lazy from ..corpora.document import one_line
lazy from ..kb import Vocabulary, load_vocabulary

app = Typer()
_EXAMPLES = 10
_BRANCHES = 20
_HIERARCHY_COUNTS = ("parent_links", "unknown_parents")


def _line(title: str, text: object) -> None:
    echo(one_line(f"{title:<20}{text}"))


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def _named(kb: Vocabulary, row: int) -> dict[str, Any]:
    return {"id": kb.ids[row], "name": kb.synonyms[kb.first_synonym[row]]}


@app.command()
def info(
    kb: Annotated[str, Argument(help="A vocabulary file, a compiled folder or a built-in name.")],
    as_json: options.Json = False,
) -> None:
    """Show a vocabulary's counts, types, top branches and shared names."""
    vocabulary = load_vocabulary(kb)
    facts = {key: value for key, value in vocabulary.facts.items() if key != "fingerprint"}
    branches = [
        _named(vocabulary, row) | {"concepts": size} for row, size in vocabulary.hierarchy.top_branches(_BRANCHES)
    ]
    shared = vocabulary.most_shared_names(_EXAMPLES)
    if as_json:
        echo(json.dumps(facts | {"top_branches": branches, "most_shared": shared}, indent=1))
        return
    _line("sources", ", ".join(facts["sources"]))
    for key, value in facts.items():
        if isinstance(value, int) and (value or key not in _HIERARCHY_COUNTS):
            _line(key.replace("_", " "), f"{value:,}")
    _line("types", _counted(facts["types"]) or "none")
    for title, text in (
        ("kept under", ", ".join(facts.get("under", ()))),
        ("borrowed names", _counted(facts["name_sources"])),
        ("cross-references", _counted(facts["xref_sources"])),
    ):
        if text:
            _line(title, text)
    for branch in branches:
        _line("branch", "{id} {name} ({concepts:,})".format(**branch))
    for name, ids in shared.items():
        _line("shared", f"{name}: {', '.join(ids[:_EXAMPLES])}{', …' * (len(ids) > _EXAMPLES)}")


@app.command()
def show(
    concept_id: Annotated[str, Argument(metavar="ID", help="A concept's id or alternate id.")],
    kb: options.Kb = "mesh",
    as_json: options.Json = False,
) -> None:
    """Show a concept's names, parents and cross-references."""
    vocabulary = load_vocabulary(kb)
    row = vocabulary.row_of(concept_id.strip())
    if row is None:
        raise InputError(f"has no concept {concept_id!r}; `genbioel lookup` finds the id for a name", kb)
    concept = vocabulary.concept(row)
    names = [{"name": name, "kind": kind, "source": source} for name, (kind, source) in concept.labels().items()]
    parents = [_named(vocabulary, parent) for parent in vocabulary.parents.row(row)]
    children = len(vocabulary.children.row(row))
    if as_json:
        described = _named(vocabulary, row) | {"alt_ids": concept.alt_ids, "types": concept.types}
        described |= {"definition": concept.definition, "names": names, "parents": parents}
        echo(json.dumps(described | {"children": children, "xrefs": concept.xrefs}, indent=1))
        return
    lines = [("id", concept.id), ("alternate ids", ", ".join(concept.alt_ids)), ("types", ", ".join(concept.types))]
    lines.append(("definition", concept.definition))
    lines += [(one["kind"], one["name"] + f"  [from {one['source']}]" * bool(one["source"])) for one in names]
    lines += [("parent", "{id} {name}".format(**parent)) for parent in parents]
    for title, text in (*lines, ("children", f"{children:,}"), ("cross-references", ", ".join(concept.xrefs))):
        if text:
            _line(title, text)
