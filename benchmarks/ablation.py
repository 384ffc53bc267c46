"""What each part of hybrid mode earns, on the dev splits: python -m benchmarks.ablation DATA

`--refit` also fits the ranker again without each group of features. Its training sets include the BC5CDR and
NCBI-disease dev mentions, with MeSH; GSC+ and AskAPatient's validation split are new to it.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import typer

from spacy_genbioel import Linker, Mention, load_vocabulary
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.evaluation.recall import gold_rank
from spacy_genbioel.generator.search import Beams
from spacy_genbioel.linking.building import Builder
from spacy_genbioel.linking.cascade import Cascade
from spacy_genbioel.linking.model import Model
from spacy_genbioel.ranking.ranker import Ranker
from spacy_genbioel.train.ranking import fit_ranker
from training.datasets import FILES, askapatient_file, askapatient_vocabulary, corpus, vocabulary_source
from training.ranker import training_sets

FEATURE_GROUPS = {
    "word-vector": ("embedding",),
    "lexical": ("cosine", "grams", "words", "head", "code"),
    "label": ("label",),
    "alignment": ("aligned",),
}


def as_written(mention: Mention) -> Mention:
    return mention._replace(text=mention.short_form or mention.text, short_form="", likely_long_form="")


def main(data: Path, model: str | None = None, refit: bool = False, work: Path = Path("runs")) -> None:
    corpora = {name: (vocabulary_source(data, name), corpus(data, name, "dev")) for name in FILES}
    corpora["askapatient"] = (
        load_vocabulary(askapatient_vocabulary(data)),
        read_corpus([askapatient_file(data, 0, "dev")]),
    )
    opened = Model.open(model)
    tasks = [(Linker.load(kb, opened), list(map(gold_mentions, documents))) for kb, documents in corpora.values()]
    shipped = opened.ranker
    print(" " * 30 + "".join(f"{name:>13}" for name in corpora))

    def show(title: str, build: Callable[[Builder], Cascade], read: Callable = lambda mention: mention) -> None:
        print(f"{title:<30}", end="")
        for default, documents in tasks:
            linker = Linker(default.builder, default.settings, build(default.builder))
            links = linker.link_documents([read(gold.mention) for gold in own] for own in documents)
            pairs = [pair for own, found in zip(documents, links, strict=True) for pair in zip(own, found, strict=True)]
            right = sum(gold_rank(linker.kb, link, gold.ids) == 1 for gold, link in pairs)
            print(f"{100 * right / len(pairs):13.1f}", end="")
        print(flush=True)

    def hybrid(ranker: Ranker = shipped, **search: object) -> Callable[[Builder], Cascade]:
        return lambda builder: builder.hybrid(replace(ranker, search=ranker.search._replace(**search)))

    show("all parts", hybrid())
    show("generator on every query", hybrid(hopeless=0, sure=2, search_below=2))
    show("no generator", hybrid(sure=0, shared_sure=0))
    show("no trie search", hybrid(beams=Beams(1, floor=1)))
    for left_out in ("ngrams", "embeddings"):
        show(f"no {left_out}", hybrid(sources=tuple(name for name in shipped.search.sources if name != left_out)))
    show("no abbreviations", hybrid(), as_written)
    show("no composites", lambda one: one.whole(shipped, *one.pre_ranked(shipped), *one.re_ranked(shipped)))
    if not refit:
        return
    sets = [one for _, one in training_sets(data, work, opened)]
    for group, words in FEATURE_GROUPS.items():
        refitted = fit_ranker(sets, keep=lambda name, words=words: not any(word in name for word in words))
        show(f"no {group} features", hybrid(refitted))


if __name__ == "__main__":
    typer.run(main)
