"""`genbioel kb build`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, echo

from . import kb_inspect, options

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
    names: Annotated[Literal["all", "shortest", "sampled"], Option(help="Which of a concept's names to keep.")] = "all",
    shared_names: Annotated[Literal["keep", "paper"], Option(help="paper leaves a name to one concept.")] = "keep",
    source: Annotated[list[str] | None, _umls("Keep names from these sources, such as MSH.")] = None,
    language: Annotated[list[str] | None, _umls("Keep names in these languages, such as ENG.")] = None,
    semantic_type: Annotated[list[str] | None, _umls("Keep concepts of these types, such as T047, or st21pv.")] = None,
    codes_of: Annotated[str | None, _umls("Make this source's codes alternate ids, such as MSH.")] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    name_column: Annotated[str | None, _column("names")] = None,
    synonym_column: Annotated[str | None, _column("synonyms")] = None,
    type_column: Annotated[str | None, _column("types")] = None,
    definition_column: Annotated[str | None, _column("definitions")] = None,
    separator: Annotated[
        str | None, Option(help="What stands between the synonyms in a cell.", rich_help_panel="Tables")
    ] = None,
) -> None:
    """Compile vocabularies into a folder that loads at once."""
    from ..core.output import check_folder
    from ..corpora.gold import mentions_as_names
    from ..corpora.reading import is_corpus, read_corpus
    from ..kb import ReadOptions, load_vocabulary
    from ..kb.building import build_vocabulary
    from ..kb.vocabulary import KIND
    from ..linking.model import Model

    check_folder(output, KIND, [*sources, *(corpus or ()), *(enrich or ()), model])
    opened = Model.open(model)
    how = ReadOptions(
        tuple(options.listed(source)),
        tuple(options.listed(language)),
        tuple(options.listed(semantic_type)),
        codes_of,
        id_column,
        name_column,
        synonym_column,
        type_column,
        definition_column,
        separator,
    )
    beside = [source for source in sources[1:] if is_corpus(Path(source))]
    mentions = mentions_as_names(read_corpus([*(corpus or []), *map(Path, beside)]))
    sources = [source for source in sources if source not in beside]
    kb = build_vocabulary(sources, how, enrich or [], mentions, names, shared_names)
    kb = load_vocabulary(kb, options.listed(types))
    opened.indexes(kb).save(output)
    echo(f"Wrote {len(kb):,} concepts with {len(kb.synonyms):,} names to {output}")
    if kb.holds_mentions:
        echo(
            f"{kb.facts['annotated_mentions']:,} of the names are annotated mentions: "
            "guard the folder as you do their text."
        )
    if unknown := sum(concept.id not in kb for concept in mentions):
        echo(f"{unknown:,} of the corpus's ids are not in the vocabulary; their mentions were left out.")


app.add_typer(kb_inspect.app)
