"""A vocabulary from several sources, as `genbioel kb build` makes it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .compile import CORPUS_SOURCE, compile_vocabulary
from .concept import Concept
from .loading import read_concepts
from .merge import enrich, merge
from .readers import ReadOptions
from .select import keep_one_name, unshare_names
from .vocabulary import Vocabulary


def _concepts(sources: Sequence[str | Path], options: ReadOptions, extras: Sequence[str | Path]) -> list[Concept]:
    # With extras, codes are only the means to match them, and do not become the main sources' ids.
    main_options = replace(options, codes_of=None) if extras else options
    concepts = merge(read_concepts(source, main_options) for source in sources)
    for extra in extras:
        concepts = enrich(concepts, read_concepts(extra, options), Path(extra).name or str(extra))
    return concepts


def build_vocabulary(
    sources: Sequence[str | Path],
    options: ReadOptions | None = None,
    extras: Sequence[str | Path] = (),
    mentions: Iterable[Concept] = (),
    names: str = "all",
    shared_names: str = "keep",
) -> Vocabulary:
    """Merge `sources`, add the names that `extras` and `mentions` have for their concepts, and compile."""
    concepts = _concepts(sources, options or ReadOptions(), extras)
    if mentions:
        concepts = enrich(concepts, mentions, CORPUS_SOURCE)
    if shared_names == "paper":
        concepts = unshare_names(concepts)
    if names != "all":
        concepts = keep_one_name(concepts, names)
    return compile_vocabulary(concepts, [Path(source).name for source in (*sources, *extras)])
