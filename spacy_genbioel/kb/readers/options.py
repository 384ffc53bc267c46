"""What a user can tell the readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """An empty filter keeps everything. Each reader takes the options that concern its format."""

    sources: tuple[str, ...] = ()  # UMLS source abbreviations (SAB), OMOP's vocabulary ids or Gilda's databases
    languages: tuple[str, ...] = ()  # UMLS languages (LAT)
    semantic_types: tuple[str, ...] = ()  # UMLS type ids (TUI), or "st21pv"
    codes_of: str | None = None  # the source whose codes, where they are equivalent, become alternate ids
    # A table's columns, by header or by number from 1, where the usual headers do not fit.
    id_column: str | None = None
    name_column: str | None = None
    synonym_columns: tuple[str, ...] = ()
    type_column: str | None = None
    definition_column: str | None = None
    parent_column: str | None = None
    separator: str | None = None  # between the synonyms in one cell
