"""What each part of hybrid mode earns, on the dev splits: python -m benchmarks.ablation DATA

The ranker is fitted again without each group of features. Its lessons include the BC5CDR and NCBI-disease dev
mentions, with MeSH; GSC+ and AskAPatient's validation split are new to it.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import typer

from spacy_genbioel import Linker, load_vocabulary
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.evaluation.recall import gold_rank
from spacy_genbioel.generator.search import Beams
from spacy_genbioel.linking import hybrid
from spacy_genbioel.linking.proposals import Effort
from spacy_genbioel.linking.ranker import Ranker
from spacy_genbioel.train.scorers import fit_scorer
from training.datasets import FILES, askapatient_file, askapatient_vocabulary, corpus, vocabulary_source
from training.ranker import lesson, material

EFFORTS = {
    "all parts": {},
    "generator on every case": {"sure": 2, "search_below": 2},
    "no generator": {"sure": 0},
    "no trie search": {"beams": Beams(1, floor=1)},
    "no n-gram candidates": {"lexical_concepts": 0},
    "no word-vector candidates": {"meaning_concepts": 0},
}
FEATURE_GROUPS = {
    "word-vector": ("meaning",),
    "lexical": ("cosine", "grams", "words", "head", "code"),
    "label": ("label",),
    "alignment": ("aligned",),
}


def main(data: Path, model: str | None = None) -> None:
    corpora = {name: (vocabulary_source(data, name), corpus(data, name, "dev")) for name in FILES}
    corpora["askapatient"] = (
        load_vocabulary(askapatient_vocabulary(data)),
        read_corpus([askapatient_file(data, 0, "dev")]),
    )
    tasks = [(Linker.load(kb, model), list(map(gold_mentions, documents))) for kb, documents in corpora.values()]
    shipped = tasks[0][0].ranker
    print(" " * 30 + "".join(f"{name:>13}" for name in corpora))

    def show(
        title: str, effort: dict | None = None, ranker: Ranker = shipped, change: Callable = lambda mention: mention
    ) -> None:
        print(f"{title:<30}", end="")
        for linker, documents in tasks:
            linker.method.effort, linker.method.ranker = Effort(**effort or {}), ranker
            links = linker.link_documents([change(gold.mention) for gold in own] for own in documents)
            pairs = [pair for own, found in zip(documents, links, strict=True) for pair in zip(own, found, strict=True)]
            print(
                f"{100 * sum(gold_rank(linker.kb, link, gold.ids) == 1 for gold, link in pairs) / len(pairs):13.1f}",
                end="",
            )
        print(flush=True)

    for title, effort in EFFORTS.items():
        show(title, effort)
    show(
        "no abbreviations",
        change=lambda one: one._replace(text=one.short_form or one.text, short_form="", likely_long_form=""),
    )
    with patch.object(hybrid, "splittings", return_value=[]):
        show("no composites")

    lessons = [lesson(model, *one) for _, one in material(data)]
    evidence = {
        "screen": [one.for_screen() for one in lessons],
        "judge": [one.for_judge(shipped.screen) for one in lessons],
    }
    for group, words in FEATURE_GROUPS.items():
        scorers = {
            stage: fit_scorer(
                own, [name for name in getattr(shipped, stage).features if not any(word in name for word in words)]
            )
            for stage, own in evidence.items()
        }
        show(f"no {group} features", ranker=replace(shipped, **scorers))


if __name__ == "__main__":
    typer.run(main)
