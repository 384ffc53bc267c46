"""Train the default model's word vectors: python -m training.word_vectors DATA MODEL

Sums of word vectors learn to imitate all-MiniLM-L6-v2, and to tell a name's synonyms from similar names.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
import typer
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from spacy_genbioel.kb.arrays import text_hash, text_hashes
from spacy_genbioel.kb.normalize import stems
from spacy_genbioel.kb.word_vectors import GRAM_ROWS, WordVectors
from spacy_genbioel.progress import progress
from spacy_genbioel.train.word_vectors import Tuning, mention_sets, synonym_sets

from .generator import mention_groups, synonym_vocabularies

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH_WORDS = 16_000
WORDS = 44_000


@torch.no_grad()
def teacher_vectors(texts: list[str]) -> torch.Tensor:
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16, attn_implementation="eager")
    tokens = tokenizer(texts, truncation=True, max_length=20)["input_ids"]
    lengths, vectors = torch.tensor(list(map(len, tokens))), torch.zeros(len(texts), model.config.hidden_size)
    batches = [rows for size in lengths.unique() for rows in (lengths == size).nonzero()[:, 0].split(256)]
    for rows in progress(batches, "Teacher", "batches"):
        vectors[rows] = model(torch.tensor([tokens[row] for row in rows.tolist()])).last_hidden_state.float().mean(1)
    return functional.normalize(vectors)


def principal_parts(vectors: torch.Tensor, width: int) -> torch.Tensor:
    vectors = vectors - vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    # A rotation spreads the variance over the coordinates, which suits 8 bits.
    return functional.normalize(vectors @ axes @ torch.linalg.qr(torch.randn(width, width)).Q)


def main(
    data: Path,
    model: Path,
    width: int = 128,
    steps: int = 3000,
    teacher_weight: float = 5.0,
    work: Path = Path("runs"),
) -> None:
    torch.manual_seed(0)
    # The largest part, the supplementary chemicals, is mostly codes.
    vocabularies = [vocabulary for vocabulary, _ in synonym_vocabularies(data) if len(vocabulary) < 50_000]
    sets = [own for vocabulary in vocabularies for own in synonym_sets(vocabulary)] + mention_sets(mention_groups(data))
    names = sorted({name for own in sets for name in own})
    by_frequency = sorted(AutoTokenizer.from_pretrained(TEACHER).vocab.items(), key=lambda item: item[1])
    english = [word for word, _ in by_frequency if word.isascii() and word.isalpha()][:ENGLISH_WORDS]
    spellings: dict[str, str] = {}
    for word in english + [word for word, _ in Counter(" ".join(names).split()).most_common()]:
        if len(stems(word)) == 1 and len(spellings) < WORDS:
            spellings.setdefault(stems(word)[0], word)
    texts = list(dict.fromkeys([*spellings.values(), *names]))
    if not (cache := work / f"teacher-{text_hash(str(texts))}.pt").exists():
        torch.save(teacher_vectors(texts), cache)
    targets = principal_parts(torch.load(cache), width)

    start = WordVectors.of(0.02 * torch.randn(GRAM_ROWS, width), text_hashes(spellings), targets[: len(spellings)])
    tuning = Tuning(start, texts, train_grams=True)
    tuning.run(sets, targets, steps, rate=0.006, anchor_weight=teacher_weight, seed=0)
    kept = np.array([number for number, word in enumerate(tuning.words) if word in spellings])
    hashes = text_hashes(tuning.words[number] for number in kept)
    WordVectors.of(tuning.gram_table, hashes, tuning.word_vectors(kept)).save(model)


if __name__ == "__main__":
    typer.run(main)
