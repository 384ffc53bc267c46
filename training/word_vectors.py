"""Train the default model's word vectors: python -m training.word_vectors DATA MODEL

Sums of word vectors learn to imitate all-mpnet-base-v2, and to tell a name's synonyms from similar names.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer
from spacy.lang.en.stop_words import STOP_WORDS
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from spacy_genbioel.core.arrays import text_hash, text_hashes
from spacy_genbioel.core.progress import progress
from spacy_genbioel.embeddings.word_vectors import GRAM_ROWS, WordVectors
from spacy_genbioel.generator.hub import find_model
from spacy_genbioel.kb import read_concepts
from spacy_genbioel.kb.normalize import loosen, normalize, stems
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.word_vectors import Tuning, mention_sets, synonym_sets
from spacy_genbioel.train.wording import reshaped

from .datasets import DOID
from .mentions import LEARNT_CORPORA, learnt_documents, mention_groups
from .vocabularies import PARTS, TITLES, learnt_part

TEACHER = "sentence-transformers/all-mpnet-base-v2"
DATA = {"teacher": TEACHER, "vocabularies": TITLES, "corpora": LEARNT_CORPORA}
COMMON_WORDS = 16_000
STEMS = 60_000
CONCEPTS = 110_000  # shared among the parts, of which the small ones have fewer
PHRASES = 20_000


@torch.no_grad()
def teacher_vectors(texts: list[str]) -> torch.Tensor:
    tokenizer = AutoTokenizer.from_pretrained(find_model(TEACHER))
    model = AutoModel.from_pretrained(find_model(TEACHER), dtype=torch.bfloat16, attn_implementation="eager")
    tokens = tokenizer(texts, truncation=True, max_length=20)["input_ids"]
    lengths, vectors = torch.tensor(list(map(len, tokens))), torch.zeros(len(texts), model.config.hidden_size)
    batches = [rows for size in lengths.unique() for rows in (lengths == size).nonzero()[:, 0].split(256)]
    for rows in progress(batches, "Teacher", "batches"):
        vectors[rows] = model(torch.tensor([tokens[row] for row in rows.tolist()])).last_hidden_state.float().mean(1)
    return functional.normalize(vectors).half()


def principal_parts(vectors: torch.Tensor, width: int) -> torch.Tensor:
    vectors = vectors - vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    # A rotation spreads the variance over the coordinates, which suits 8 bits and a search by their signs.
    return functional.normalize(vectors @ axes @ torch.linalg.qr(torch.randn(width, width)).Q)


def english_words() -> list[str]:
    """The teacher's whole words, commonest first."""
    by_frequency = sorted(AutoTokenizer.from_pretrained(find_model(TEACHER)).vocab.items(), key=lambda item: item[1])
    return [word for word, _ in by_frequency if word.isascii() and word.isalpha()]


def beside_names(words: list[str], names: list[str], rng: Random) -> list[str]:
    """Each word before a name, and half of them after one, which shows how much the word weighs."""
    return [
        f"{word} {rng.choice(names)}" if is_before else f"{rng.choice(names)} {word}"
        for word in words
        for is_before in (False, True)
        if is_before or rng.random() < 0.5
    ]


def phrases_in(texts: Iterable[str]) -> list[str]:
    clauses = (normalize(clause).split() for text in texts for clause in re.split(r"[.,;:()]", text))
    runs = (words[at : at + size] for words in clauses for size in (2, 3, 4) for at in range(len(words) - size + 1))
    return sorted(
        {" ".join(run) for run in runs if STOP_WORDS.isdisjoint((run[0], run[-1])) and all(map(str.isalpha, run))}
    )


def with_variants(names: list[str], rng: Random) -> list[str]:
    """A concept's names, and forms such as "dysplastic patella"."""
    variants = ((reshaped(reshaped(name, rng), rng), name) for name in names[:3])
    return list(dict.fromkeys([*names, *(variant for variant, name in variants if loosen(variant) != loosen(name))]))


def commonest_spellings(english: list[str], names: Iterable[str]) -> dict[str, str]:
    """For each stem that gets a vector, a word that has it."""
    counts = Counter(word for name in names for word in name.split())
    spellings: dict[str, str] = {}
    for word in english[:COMMON_WORDS] + [word for word, count in counts.most_common() if count > 1] + english:
        if len(stems(word)) == 1 and len(spellings) < STEMS:
            spellings.setdefault(stems(word)[0], word)
    return spellings


def commonest_stems(data: Path, work: Path) -> list[str]:
    names = chain(*(learnt_part(data, part, work).names for part in PARTS), english_words())
    return [stem for stem, _ in Counter(stem for name in names for stem in stems(name)).most_common() if stem.isalpha()]


def translations() -> dict[str, str]:
    items = re.findall(r"(\w+): ([\w ]+)", Path(__file__).with_name("spanish.txt").read_text(encoding="utf-8"))
    return {word: english for english, words in items for word in stems(normalize(words))}


def train_vectors(data: Path, work: Path, width: int, steps: int, teacher_weight: float) -> WordVectors:
    torch.manual_seed(0)
    rng, english = Random(0), english_words()
    parts = [sorted(synonym_sets(learnt_part(data, part, work))) for part in PARTS]
    annotated = mention_sets(mention_groups(data))
    spellings = commonest_spellings(english, (name for own in chain(*parts, annotated) for name in own))
    samples = [
        rng.sample(own, min(len(own), int(part.share * CONCEPTS))) for part, own in zip(PARTS, parts, strict=True)
    ]
    sets = [rng.sample(own, len(own)) for own in chain(*samples)] + annotated

    short_names = [name for own in samples[0] + samples[2] for name in own if name.count(" ") <= 1 and len(name) < 16]
    prose = [concept.definition for concept in read_concepts(data / DOID)]
    prose += [one.text for name in ("bc5cdr", "ncbi", "craft-cl") for one in learnt_documents(data, name)]
    phrases = beside_names(english[:COMMON_WORDS], short_names, rng) + rng.sample(phrases_in(prose), PHRASES)
    taught = list(dict.fromkeys([*spellings.values(), *(own[0] for own in sets), *phrases]))
    if not (cache := work / f"teacher-{text_hash(str(taught))}.pt").exists():
        torch.save(teacher_vectors(taught), cache)
    targets = principal_parts(torch.load(cache).float(), width)

    sets = [with_variants(own, rng) for own in sets]
    grams = 0.02 * torch.randn(GRAM_ROWS, width)
    start = WordVectors.of(grams.numpy(), text_hashes(spellings), targets[: len(spellings)].numpy())
    tuning = Tuning(start, list(dict.fromkeys(chain(taught, *sets))), train_grams=True)
    tuning.run(sets, targets, steps, rate=0.006, anchor_weight=teacher_weight, seed=0)
    kept = np.array([number for number, word in enumerate(tuning.words) if word in spellings])
    hashes = text_hashes(tuning.words[number] for number in kept)
    return WordVectors.of(tuning.gram_table.detach().numpy(), hashes, tuning.word_vectors(kept).detach().numpy())


def main(
    data: Path,
    model: Path,
    width: int = 192,
    steps: int = 8000,
    teacher_weight: float = 4.0,
    work: Path = Path("runs"),
) -> None:
    """With no `steps`, the model keeps its vectors, and only their cognates and translations are made again."""
    opened = Model.open(model)
    vectors = train_vectors(data, work, width, steps, teacher_weight) if steps else opened.word_vectors
    vectors = vectors.for_other_languages(commonest_stems(data, work), translations())
    opened.taught(DATA, afresh=True, word_vectors=vectors).save(model)


if __name__ == "__main__":
    typer.run(main)
