"""The Spanish tagger, and linking Spanish terms: python -m benchmarks.tagger --help"""

import re
from pathlib import Path
from random import Random
from typing import Literal

import spacy
import typer
from sklearn.feature_extraction.text import TfidfVectorizer

from spacy_genbioel import Linker
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.sentences import is_continuous, taggable
from spacy_genbioel.evaluation.ehealthkd import Counts, score_entities
from spacy_genbioel.kb import read_concepts
from spacy_genbioel.kb.building import build_vocabulary
from spacy_genbioel.kb.normalize import normalize
from spacy_genbioel.pipeline.annotating import find_entities
from training.datasets import HPO
from training.tagger.__main__ import sentences

from .measuring import seconds

app = typer.Typer()
SPANISH_LABELS = "hpo/hp-es.babelon.tsv.gz"
_ENGLISH = re.compile(r"\b(the|of|and|is|are|to|with|was|were|for|in|that|we|this|by)\b", re.IGNORECASE)


def f1(gold: list[Document], found: list[Document]) -> str:
    counts = [
        vars(score_entities(one.text, one.annotations, other.annotations)).values()
        for one, other in zip(gold, found, strict=True)
    ]
    return f"{Counts(*map(sum, zip(*counts, strict=True))).figures()['f1']:.3f} ({len(gold)})"


@app.command()
def score(data: Path, pipelines: list[Path], split: Literal["dev", "test"] = "test") -> None:
    """The task's F1, by language, and speed."""
    gold = sentences(data, split)
    notes = [(note, one.text) for one in gold for note in one.annotations]
    best = [Document(one.id, one.text, taggable(one)) for one in gold]
    lost, broken = (
        len(notes) - sum(len(one.annotations) for one in best),
        sum(not is_continuous(*pair) for pair in notes),
    )
    print(
        f"BIO tags cannot express {lost} of {len(notes)} entities ({broken} discontinuous); "
        f"the best F1 is {f1(gold, best)}"
    )
    for pipeline in pipelines:
        nlp, found = spacy.load(pipeline), [Document(one.id, one.text) for one in gold]
        find_entities(nlp, found)
        print(f"{pipeline}: F1 {f1(gold, found)}", end="")
        for language, is_english in (("Spanish", False), ("English", True)):
            places = [place for place, one in enumerate(gold) if bool(_ENGLISH.search(one.text)) == is_english]
            print(
                f", {language} {f1([gold[place] for place in places], [found[place] for place in places])}",
                end="",
            )
        print(f"; {speed(nlp, [one.text for one in sentences(data, 'train')[-300:]])}", flush=True)


def speed(nlp: spacy.language.Language, texts: list[str]) -> str:
    encoder, spent = nlp.get_pipe("genbioel_tagger").model.layers[0], []
    forward = encoder._func

    def timed(*arguments: object, **options: object) -> object:
        results = []
        spent.append(seconds(lambda: results.append(forward(*arguments, **options))))
        return results[0]

    encoder._func = timed
    total = seconds(lambda: list(nlp.pipe(texts)))
    return f"{len(texts) / total:.0f} sentences a second, {1 - sum(spent) / total:.0%} of the time outside the encoder"


def reword(label: str, rng: Random) -> str:
    """Put a label in the plural, or turn "X de Y" into "Y con X"."""
    words = label.lower().split()
    if (parts := re.fullmatch(r"(.+?) (?:de la|de los|de las|del|de) (.+)", " ".join(words))) and rng.random() < 0.5:
        return f"{parts[2]} con {parts[1]}"
    head = next((place for place, word in enumerate(words) if len(word) < 4), len(words))
    plurals = [
        word if word[-1] in "sx" else word + "s" if word[-1] in "aeiou" else word + "es" for word in words[:head]
    ]
    return " ".join(plurals + words[head:])


@app.command()
def linking(data: Path, sample: int = 1000) -> None:
    """Rule-made inflections and reorderings of HPO's Spanish labels, beside character 3-gram TF-IDF."""
    rng, kb = Random(0), build_vocabulary([data / HPO], extras=[data / SPANISH_LABELS])
    terms = [(reword(one.names[0], rng), one.id) for one in read_concepts(data / SPANISH_LABELS) if one.id in kb]
    exact = set(kb.exact_names([normalize(term) for term, _ in terms])[0].tolist())
    terms = rng.sample([term for place, term in enumerate(terms) if place not in exact], sample)
    texts, gold = [text for text, _ in terms], [kb[concept_id].id for _, concept_id in terms]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode")
    names = vectorizer.fit_transform(kb.synonyms)
    answers = {"TF-IDF": kb.ids.texts(kb.synonym_concepts[(vectorizer.transform(texts) @ names.T).toarray().argmax(1)])}
    answers["hybrid"] = [link[0].id for link in Linker.load(kb).link(texts)]
    for system, found in answers.items():
        print(f"{system}: recall@1 {100 * sum(map(str.__eq__, found, gold, strict=False)) / sample:.1f}")


if __name__ == "__main__":
    app()
