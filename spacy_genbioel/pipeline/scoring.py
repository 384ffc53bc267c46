"""The linker's scores for `nlp.evaluate`."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..corpora.ids import split_ids
from ..evaluation.recall import gold_rank, is_gold
from ..kb import Vocabulary
from ..linking.link import Link


def score_links(
    examples: list[Example],
    kb: Vocabulary,
    spans_of: Callable[[Doc], list[Span]],
    link: Callable[[Sequence[Doc], Sequence[Sequence[Span]]], list[list[Link]]],
) -> dict[str, Any]:
    """Recall on the gold spans, and precision, recall and F on the pipeline's own.

    Every span is linked afresh, since a predicted Doc that was copied from its reference has the gold ids.
    """
    references = [example.reference for example in examples]
    gold = [[span for span in spans_of(doc) if split_ids(span.kb_id_)] for doc in references]
    gold_links = link(references, gold)
    ranks = [
        gold_rank(kb, one, split_ids(span.kb_id_))
        for spans, links in zip(gold, gold_links, strict=True)
        for span, one in zip(spans, links, strict=True)
    ]
    docs = [example.predicted for example in examples]
    found = list(map(spans_of, docs))
    # A pipeline that finds no spans at all has no NER, and is scored on the gold ones.
    found, found_links = (found, link(docs, found)) if any(found) else (gold, gold_links)

    micro = PRFScore()
    for gold_spans, spans, links in zip(gold, found, found_links, strict=True):
        missing = {(span.start_char, span.end_char, span.label_): split_ids(span.kb_id_) for span in gold_spans}
        for span, one in zip(spans, links, strict=True):
            place = (span.start_char, span.end_char, span.label_)
            if one.id and is_gold(kb, one.id, missing.get(place, ())):
                micro.tp += 1
                del missing[place]
            elif one.id:
                micro.fp += 1
        micro.fn += len(missing)
    scores = {
        "nel_recall_at_1": ranks.count(1) / max(1, len(ranks)),
        "nel_recall_at_k": sum(rank is not None for rank in ranks) / max(1, len(ranks)),
        "nel_micro_p": micro.precision,
        "nel_micro_r": micro.recall,
        "nel_micro_f": micro.fscore,
    }
    return scores if ranks else dict.fromkeys(scores)
