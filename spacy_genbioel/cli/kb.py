"""`genbioel kb build`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, echo

from . import kb_inspect, options
from .faults import Faults
lazy from ..core.errors import InputError
lazy from ..core.output import check_folder
lazy from ..corpora.folders import files_read
lazy from ..corpora.gold import mentions_as_names
lazy from ..corpora.reading import is_corpus, read_corpus
lazy from ..kb import ReadOptions, load_vocabulary
lazy from ..kb.building import build_vocabulary
lazy from ..kb.loading import files_of
lazy from ..kb.vocabulary import KIND
lazy from ..linking.model import Model

app = Typer(help="Compile and inspect vocabularies.", no_args_is_help=True)


def _column(role: str) -> object:
    return Option(help=f"A table's column of {role}, by header or number.", rich_help_panel="Tables")


def _umls(meaning: str) -> object:
    return Option(help=meaning, rich_help_panel="UMLS")


@app.command()
def build(
    sources: Annotated[
        list[str], Argument(help="Vocabularies, merged by id and alternate id. The first names a concept.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    model: options.Model = None,
    corpus: Annotated[list[Path] | None, Option(help="Annotated text whose mentions become names.")] = None,
    enrich: Annotated[
        list[str] | None, Option(help="A vocabulary that adds names and definitions, but no concepts.")
    ] = None,
    types: options.Types = None,
    under: Annotated[
        list[str] | None, Option(help="Keep only the concepts with these ids, and those below them.", metavar="ID")
    ] = None,
    names: Annotated[Literal["all", "shortest", "sampled"], Option(help="Which of a concept's names to keep.")] = "all",
    shared_names: Annotated[Literal["keep", "paper"], Option(help="paper leaves a name to one concept.")] = "keep",
    source: Annotated[list[str] | None, _umls("Keep names from these sources, such as MSH, or OMOP's SNOMED.")] = None,
    language: Annotated[list[str] | None, _umls("Keep names in these languages, such as ENG.")] = None,
    semantic_type: Annotated[list[str] | None, _umls("Keep concepts of these types, such as T047, or st21pv.")] = None,
    codes_of: Annotated[
        str | None, Option(help="Make this source's equivalent codes alternate ids, such as MSH.")
    ] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    name_column: Annotated[str | None, _column("names")] = None,
    synonym_column: Annotated[list[str] | None, _column("synonyms (repeat it for several)")] = None,
    type_column: Annotated[str | None, _column("types")] = None,
    definition_column: Annotated[str | None, _column("definitions")] = None,
    parent_column: Annotated[str | None, _column("parents' ids")] = None,
    separator: Annotated[
        str | None, Option(help="What stands between the synonyms in a cell.", rich_help_panel="Tables")
    ] = None,
) -> None:
    """Compile vocabularies into a folder that loads at once."""
    vocabularies = [*sources, *(enrich or ())]
    for file in map(Path, vocabularies):
        if is_corpus(file):
            raise InputError("is annotated text, not a vocabulary; to use its mentions, give it to --corpus", file)
    reads = [file for vocabulary in vocabularies for file in files_of(vocabulary)]
    check_folder(output, KIND, [*reads, *files_read(corpus or ()), model])
    opened = Model.open(model)
    how = ReadOptions(
        tuple(options.listed(source)),
        tuple(options.listed(language)),
        tuple(options.listed(semantic_type)),
        codes_of,
        id_column,
        name_column,
        tuple(synonym_column or ()),
        type_column,
        definition_column,
        parent_column,
        separator,
    )
    faults = Faults()
    mentions = mentions_as_names(read_corpus(corpus or [], on_fault=faults))
    kb = build_vocabulary(sources, how, enrich or [], mentions, names, shared_names)
    kb = load_vocabulary(kb, options.listed(types), options.listed(under))
    opened.indexes(kb).save(output)
    echo(f"Wrote {len(kb):,} concepts with {len(kb.synonyms):,} names to {output}")
    if kb.holds_mentions:
        echo(
            f"{kb.facts['annotated_mentions']:,} of the names are annotated mentions: "
            "guard the folder as you do their text."
        )
    if unknown := sum(concept.id not in kb for concept in mentions):
        echo(f"{unknown:,} of the corpus's ids are not in the vocabulary; their mentions were left out.")
    faults.exit_if_any("the vocabulary has the rest")


app.add_typer(kb_inspect.app)
