"""The figures of a run, and its errors."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TextIO

import numpy as np

from ..core.arrays import Strings
from ..corpora.document import Document
from ..corpora.gold import gold_mentions
from ..corpora.tabular import write_rows
from ..kb import Vocabulary
from ..kb.concept import comparable_id
from ..kb.normalize import normalize
from .protocols import Outcome, Run
from .raw_text import context_of
from .recall import gold_rows

_SIMILARITY_EDGES = (0.2, 0.4, 0.6, 0.8)


def _recalls(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    figures: dict[str, Any] = {"mentions": len(outcomes)}
    for k in (1, 5):
        right = sum(outcome.rank is not None and outcome.rank <= k for outcome in outcomes)
        figures |= {f"correct_at_{k}": right, f"recall_at_{k}": right / len(outcomes) if outcomes else None}
    return figures


def calibration_error(scores: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error, over equal-width bins."""
    places = np.minimum((scores * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, scores - right)).sum() / len(scores))


def threshold_figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    right = np.array([outcome.rank == 1 for outcome in outcomes])
    linked = np.array([bool(outcome.link.ids) for outcome in outcomes])
    scores = np.array([outcome.link[0].score if outcome.link else 0 for outcome in outcomes])
    return {
        "linked": int(linked.sum()),
        "precision": float(right[linked].mean()) if linked.any() else None,
        "right_links_kept": float(linked[right].mean()) if right.any() else None,
        "calibration_error": calibration_error(scores, right),
    }


def _nearest_gold_similarity(kb: Vocabulary, outcomes: Sequence[Outcome]) -> np.ndarray:
    pairs = [
        (place, name)
        for place, outcome in enumerate(outcomes)
        for row in gold_rows(kb, outcome.gold.ids)
        for name in kb.names_of(row).tolist()
    ]
    owners, names = np.array(pairs, np.int64).reshape(-1, 2).T
    best = np.zeros(len(outcomes))
    np.maximum.at(
        best,
        owners,
        kb.lexical.compare(Strings.of_texts(normalize(o.gold.mention.text) for o in outcomes), owners, names)[0],
    )
    return best


def _populations(kb: Vocabulary, training: Sequence[Document]) -> dict[str, Callable[[str, tuple[str, ...]], bool]]:
    """Tests on a mention's normalised text and its gold ids."""

    def concepts(ids: tuple[str, ...]) -> set[object]:
        return {*gold_rows(kb, ids)} or {*map(comparable_id, ids)}

    tests: dict[str, Callable[[str, tuple[str, ...]], bool]] = {
        "single_word": lambda text, _: " " not in text,
        "multi_word": lambda text, _: " " in text,
        "not_direct_match": lambda text, ids: all(
            text not in kb.names.texts(kb.names_of(row)) for row in gold_rows(kb, ids)
        ),
    }
    if not training:
        return tests
    seen = [gold for document in training for gold in gold_mentions(document, 0, split_composites=True)]
    texts = {normalize(gold.mention.text) for gold in seen}
    counts = Counter(concept for gold in seen for concept in sorted(concepts(gold.ids), key=str))
    commonest = {concept for concept, _ in counts.most_common(100)}
    return tests | {
        "unseen_mention": lambda text, _: text not in texts,
        "unseen_concept": lambda _, ids: counts.keys().isdisjoint(concepts(ids)),
        "top_100": lambda _, ids: not commonest.isdisjoint(concepts(ids)),
    }


def report(run: Run, kb: Vocabulary, training: Sequence[Document] = ()) -> dict[str, Any]:
    """The sub-populations that are defined by the training data need `training`."""
    outcomes = run.outcomes
    texts = [normalize(outcome.gold.mention.text) for outcome in outcomes]
    bands = np.digitize(_nearest_gold_similarity(kb, outcomes), _SIMILARITY_EDGES)
    edges = (0.0, *_SIMILARITY_EDGES, 1.0)
    return {
        "protocol": run.protocol,
        **_recalls(outcomes),
        "outside_vocabulary": run.outside_vocabulary,
        "dropped": run.dropped,
        "at_threshold": threshold_figures(outcomes),
        "subpopulations": {
            name: _recalls([one for one, text in zip(outcomes, texts, strict=True) if belongs(text, one.gold.ids)])
            for name, belongs in _populations(kb, training).items()
        },
        "by_similarity": {
            f"{low}-{high}": _recalls([outcomes[place] for place in (bands == band).nonzero()[0]])
            for band, (low, high) in enumerate(zip(edges, edges[1:], strict=False))
        },
    }


def over_runs(
    reports: Sequence[dict[str, Any]], figures: Sequence[str] = ("recall_at_1", "recall_at_5")
) -> dict[str, Any]:
    """The mean figures, their sample standard deviations, and each run's own report."""
    summary: dict[str, Any] = {}
    for figure in figures:
        values = [one[figure] for one in reports]
        summary |= {
            figure: statistics.mean(values),
            f"{figure}_std": statistics.stdev(values) if len(values) > 1 else None,
        }
    return summary | {"runs": list(reports)}


def _error_rows(run: Run, kb: Vocabulary) -> Iterator[Sequence[object]]:
    yield "document start end left mention right gold_ids gold_names gold_rank kb_id matched_synonym score".split()
    for document, (mention, ids, note), link, rank in run.outcomes:
        if rank != 1:
            left, right = context_of(document, note.start, note.end)
            names = [kb.concept(row).canonical_name for row in sorted(gold_rows(kb, ids))]
            gold = "|".join(ids), "|".join(names), rank or ""
            answer = (link[0].id, link[0].matched_synonym, f"{link[0].score:.3f}") if link else ("", "", "")
            yield document.id, note.start, note.end, left, mention.text, right, *gold, *answer


def write_errors(run: Run, kb: Vocabulary, stream: TextIO) -> None:
    """A tab-separated row for each mention whose first candidate is wrong."""
    write_rows(_error_rows(run, kb), stream)
