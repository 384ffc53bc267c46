"""Writing small vocabulary files, and reading them without compiling them."""

from spacy_genbioel.kb import ReadOptions
from spacy_genbioel.kb.loading import read_concepts
from spacy_genbioel.kb.merge import merge

from ..helpers import write


def read(path, **options):
    return {concept.id: concept for concept in merge([read_concepts(path, ReadOptions(**options))])}


def kinds(concept):
    return dict(zip(concept.names, concept.kinds, strict=True))


def tabbed(*rows):
    """Tab-separated lines from rows whose cells are joined by ` ~ `."""
    return "".join("\t".join(cell.strip() for cell in row.split("~")) + "\n" for row in rows)


def write_all(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write(folder / name, text)
    return folder
