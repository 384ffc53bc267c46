"""Train the default model's word vectors: python -m training.word_vectors DATA MODEL

Sums of word vectors learn to imitate all-mpnet-base-v2, and to tell a name's synonyms from similar names.
"""

import re
from collections import Counter
from collections.abc import Iterable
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
from spacy_genbioel.kb import read_concepts
from spacy_genbioel.kb.normalize import loosen, normalize, stems
from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.word_vectors import Tuning, mention_sets, synonym_sets
from spacy_genbioel.train.wording import reshaped

from .datasets import DOID, clean_training_split
from .generator import CORPORA, VOCABULARIES, mention_groups, synonym_vocabularies

TEACHER = "sentence-transformers/all-mpnet-base-v2"
DATA = {"teacher": TEACHER, "vocabularies": VOCABULARIES, "corpora": CORPORA}
COMMON_WORDS = 16_000
PHRASES = 30_000


@torch.no_grad()
def teacher_vectors(texts: list[str]) -> torch.Tensor:
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16, attn_implementation="eager")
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
    by_frequency = sorted(AutoTokenizer.from_pretrained(TEACHER).vocab.items(), key=lambda item: item[1])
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


def add_variants(sets: list[list[str]], texts: list[str], rng: Random) -> list[int]:
    """Add forms such as "dysplastic patella" to the sets and the texts. Returns the row that each text came from."""
    rows = {text: row for row, text in enumerate(texts)}
    for own in sets:
        for name in own[:3]:
            variant = reshaped(reshaped(name, rng), rng)
            if variant not in rows and loosen(variant) != loosen(name):
                rows[variant] = rows[name]
                own.append(variant)
                texts.append(variant)
    return list(rows.values())


def main(
    data: Path,
    model: Path,
    width: int = 192,
    steps: int = 8000,
    teacher_weight: float = 4.0,
    work: Path = Path("runs"),
) -> None:
    torch.manual_seed(0)
    rng, english = Random(0), english_words()
    # The largest part, the supplementary chemicals, is mostly codes.
    parts = [synonym_sets(vocabulary) for vocabulary, _ in synonym_vocabularies(data) if len(vocabulary) < 50_000]
    sets = [own for part in parts for own in part] + mention_sets(mention_groups(data))
    names = sorted({name for own in sets for name in own})
    spellings: dict[str, str] = {}
    for word in english[:COMMON_WORDS] + [word for word, _ in Counter(" ".join(names).split()).most_common()] + english:
        if len(stems(word)) == 1:
            spellings.setdefault(stems(word)[0], word)

    diseases, _, body, *_ = parts
    short_names = [name for own in diseases + body for name in own if name.count(" ") <= 1 and len(name) < 16]
    prose = [concept.definition for concept in read_concepts(data / DOID)]
    prose += [document.text for corpus in ("bc5cdr", "ncbi") for document in clean_training_split(data, corpus)]
    phrases = beside_names(english, short_names, rng) + rng.sample(phrases_in(prose), PHRASES)
    texts = list(dict.fromkeys([*spellings.values(), *names, *phrases]))
    if not (cache := work / f"teacher-{text_hash(str(texts))}.pt").exists():
        torch.save(teacher_vectors(texts), cache)
    targets = principal_parts(torch.load(cache).float(), width)[add_variants(sets, texts, rng)]

    grams = 0.02 * torch.randn(GRAM_ROWS, width)
    start = WordVectors.of(grams.numpy(), text_hashes(spellings), targets[: len(spellings)].numpy())
    tuning = Tuning(start, texts, train_grams=True)
    tuning.run(sets, targets, steps, rate=0.006, anchor_weight=teacher_weight, seed=0)
    kept = np.array([number for number, word in enumerate(tuning.words) if word in spellings])
    hashes = text_hashes(tuning.words[number] for number in kept)
    vectors = WordVectors.of(tuning.gram_table.detach().numpy(), hashes, tuning.word_vectors(kept).detach().numpy())
    Model.open(model).taught(DATA, afresh=True, word_vectors=vectors).save(model)


if __name__ == "__main__":
    typer.run(main)
