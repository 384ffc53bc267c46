"""text2term or Gilda on terms and a vocabulary from standard input. It runs in their environment, without ours."""

import json
import sys
import time
from collections.abc import Callable
from importlib.metadata import version

Names = dict[str, list[str]]
Mapper = Callable[[list[str]], list[str | None]]


def text2term(concepts: Names) -> Mapper:
    """Its default mapper and least score. It has no index: every call reads the names again."""
    from text2term import OntologyTerm
    from text2term.tfidf_mapper import TFIDFMapper

    mapper = TFIDFMapper({key: OntologyTerm(key, names[:1], synonyms=names[1:]) for key, names in concepts.items()})

    def run(terms: list[str]) -> list[str | None]:
        found = mapper.map(terms, list(range(len(terms))), max_mappings=1)
        best = dict(zip(found["Source Term"], found["Mapped Term IRI"], strict=True))
        return [best.get(term) for term in terms]

    return run


def gilda(concepts: Names) -> Mapper:
    from gilda import Grounder, Term
    from gilda.process import normalize

    grounder = Grounder(
        Term(normalize(name), name, "KB", key, names[0], "synonym" if place else "name", "kb")
        for key, names in concepts.items()
        for place, name in enumerate(names)
        if normalize(name).strip()
    )
    return lambda terms: [next((match.term.id for match in grounder.ground(term)), None) for term in terms]


def _refuse_connections(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("a peer tried to fetch something")


if __name__ == "__main__":
    sys.addaudithook(_refuse_connections)
    task, name = json.load(sys.stdin), sys.argv[1]
    mapper = {"text2term": text2term, "gilda": gilda}[name](task["concepts"])
    mapper(task["warm_up"])
    start = time.process_time()
    answers = mapper(task["terms"])
    print(json.dumps({"answers": answers, "seconds": time.process_time() - start, "version": version(name)}))
