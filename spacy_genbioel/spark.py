"""Linking a Spark DataFrame's text column. Needs the `spark` extra."""

import uuid
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, IntegerType, StringType, StructField, StructType
lazy import spacy
lazy import torch
lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from .core.cache import file_digest
from .core.errors import InputError
lazy from .corpora.stored_links import assertion_of, link_of
lazy from .linking.link import Link
lazy from .pipeline.annotating import matched_name
lazy from .pipeline.assertion import GenBioELAssertion
lazy from .pipeline.finder import GenBioELFinder
lazy from .pipeline.linking_pipe import LinkingPipe

_DOCUMENTS_PER_BATCH = 256
_LINK_FIELDS = (
    ("start", IntegerType()),
    ("end", IntegerType()),
    ("text", StringType()),
    ("label", StringType()),
    ("kb_id", StringType()),
    ("score", DoubleType()),
    ("error", StringType()),
    ("assertion", StringType()),
)

Row = tuple[Any, ...]
Found = tuple[int, int, str, "Link", str | None]  # start, end, label, link and assertion


def link_dataframe(
    documents: DataFrame, pipeline: str | Path, text_column: str = "text", id_column: str = "id"
) -> DataFrame:
    """One row for each linked concept of each entity: `id_column`, start, end, text, label, kb_id, score, error,
    assertion.

    `pipeline` is a folder on the driver that `nlp.to_disk` wrote. An entity that is not linked has a null
    `kb_id`. A document that cannot be processed gives one row with only its id and `error`.
    """
    folder = Path(pipeline).resolve()
    if not (folder / "config.cfg").is_file():
        raise InputError("is not a folder that nlp.to_disk wrote", pipeline)
    for column in (id_column, text_column):
        if column not in documents.columns:
            raise InputError(f"the DataFrame has no column {column}; it has {', '.join(documents.columns)}")
    if not isinstance(documents.schema[text_column].dataType, StringType):
        raise InputError(f"the column {text_column} must hold strings")
    if id_column.casefold() in (name for name, _ in _LINK_FIELDS):
        raise InputError(f"the id column cannot be named {id_column}, as a column of the links is; rename it")
    context = documents.sparkSession.sparkContext
    archive = _ship(context, folder)
    threads = int(context.getConf().get("spark.task.cpus") or 1)
    id_field = StructField(id_column, documents.schema[id_column].dataType)
    schema = StructType([id_field, *(StructField(*field) for field in _LINK_FIELDS)])
    rows = documents.select(_literally(id_column), _literally(text_column)).rdd
    return documents.sparkSession.createDataFrame(
        rows.mapPartitions(partial(_link_partition, archive, threads)), schema
    )


def _literally(column: str) -> str:
    """Spark would read `note.text` as a field of the column `note`."""
    return f"`{column.replace('`', '``')}`"


_shipped: dict[tuple[str, str], TemporaryDirectory[str]] = {}


def _ship(context: Any, folder: Path) -> str:
    """Send the pipeline to the executors, once for each content. Spark unpacks it there."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    digests = [(str(path), file_digest(folder / path)) for path in paths if (folder / path).is_file()]
    name = f"genbioel-{uuid.uuid5(uuid.NAMESPACE_OID, repr(digests)).hex}"
    if (context.applicationId, name) not in _shipped:
        # Executors that start later fetch the archive too, so it stays until the driver exits.
        scratch = _shipped[context.applicationId, name] = TemporaryDirectory()
        # Compressing it would take longer than linking thousands of texts.
        with ZipFile(packed := Path(scratch.name, f"{name}.zip"), "w", strict_timestamps=False) as archive:
            for path in paths:
                archive.write(folder / path, path)
        context.addArchive(str(packed))
    return f"{name}.zip"


@cache
def _load(archive: str, threads: int) -> Language:
    torch.set_num_threads(threads)
    nlp = spacy.load(SparkFiles.get(archive))
    for _, component in nlp.pipeline:
        if isinstance(component, LinkingPipe):
            component.initialize()  # a broken pipeline fails the job, rather than every row
    return nlp


def _spans_of(doc: Doc) -> Iterator[Found]:
    for span in (*doc.ents, *(span for group in doc.spans.values() for span in group if span.kb_id)):
        yield span.start_char, span.end_char, span.label_, link_of(span), assertion_of(span)


def _found(nlp: Language, texts: list[str]) -> list[list[Found]]:
    """A finder, with or without assertion, needs no Docs, which would take longer to make than the links."""
    match [component for _, component in nlp.pipeline]:
        case [GenBioELFinder() as finder]:
            return [[(*one, None) for one in own] for own in finder.linker.find(texts, nested=bool(finder.spans_key))]
        case [GenBioELFinder() as finder, GenBioELAssertion(asserter=asserter)]:
            found: list[list[Found]] = []
            for text, own in zip(texts, finder.linker.find(texts, nested=bool(finder.spans_key)), strict=True):
                assertions = asserter(text, [one[:2] for one in own], [matched_name(one.link) for one in own])
                found.append([(*one, assertion) for one, assertion in zip(own, assertions, strict=True)])
            return found
    with nlp.memory_zone():
        return [list(_spans_of(doc)) for doc in nlp.pipe(texts)]


def _entity_rows(key: Any, text: str, found: list[Found]) -> Iterator[Row]:
    seen = set()
    for start, end, label, link, assertion in found:
        scores = {candidate.id: candidate.score for candidate in link}
        for concept_id in link.ids or (None,):
            row = start, end, text[start:end], label, concept_id, scores.get(concept_id or ""), None, assertion
            if row not in seen:
                seen.add(row)
                yield key, *row


def _link_batch(nlp: Language, batch: list[Row]) -> list[Row]:
    try:
        found = _found(nlp, [text for _, text in batch])
        return [row for (key, text), own in zip(batch, found, strict=True) for row in _entity_rows(key, text, own)]
    except Exception as error:
        if len(batch) > 1:
            return _link_batch(nlp, batch[: len(batch) // 2]) + _link_batch(nlp, batch[len(batch) // 2 :])
        # An exception's message could quote the text, so only its kind is kept.
        return [_error_row(batch[0][0], type(error).__name__)]


def _error_row(key: Any, cause: str) -> Row:
    return (key, *(cause if name == "error" else None for name, _ in _LINK_FIELDS))


def _link_partition(archive: str, threads: int, rows: Iterable[Row]) -> Iterator[Row]:
    rows = iter(rows)
    while batch := list(islice(rows, _DOCUMENTS_PER_BATCH)):
        nlp, usable = _load(archive, threads), []
        for key, text in batch:
            if text is None:
                yield _error_row(key, "the text is null")
            elif len(text) > nlp.max_length:
                yield _error_row(key, f"the text is over the pipeline's limit of {nlp.max_length:,} characters")
            else:
                usable.append((key, text))
        yield from _link_batch(nlp, usable)
