"""Our generative mode against the published way to decode, on the same weights.

python -m benchmarks.published_decoding DATA
"""

from pathlib import Path
from random import Random

import numpy as np
import torch
import typer
from transformers import GenerationConfig

from spacy_genbioel import Linker
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.generator.format import MAX_CONTEXT_WORDS, MAX_NAME_TOKENS, Codec, Passage
from spacy_genbioel.generator.trie import ROOT
from spacy_genbioel.train.model import to_transformers
from training.datasets import corpus

from .measuring import seconds


def main(data: Path, model: str | None = None, sample: int = 40, documents: int = 500) -> None:
    abstracts = [[gold.mention for gold in gold_mentions(one)] for one in corpus(data, "bc5cdr", "test")[:documents]]
    linker = Linker.load("mesh", model, mode="generative")
    checkpoint, trie = linker.generator.checkpoint, linker.generator.trie
    reference = to_transformers(checkpoint, checkpoint.weights())
    whole = checkpoint.spec.input_format.model_copy(update={"context_words": MAX_CONTEXT_WORDS})
    codec = Codec(whole, checkpoint.tokenizer, checkpoint.codec.special, checkpoint.config["max_position_embeddings"])
    reference.generation_config = GenerationConfig(
        num_beams=5,
        max_new_tokens=MAX_NAME_TOKENS + 1,
        eos_token_id=codec.special.end,
        pad_token_id=1,
        decoder_start_token_id=codec.special.decoder_start,
    )

    def generate(query: Passage) -> None:
        source, prompt = codec.encode(query)

        def allowed(_: int, tokens: torch.Tensor) -> list[int]:
            children = trie.children(np.array([ROOT]))[1]
            for token in tokens[len(prompt) :].tolist():
                children = trie.children(children[trie.tokens[children] == token])[1]
            return trie.tokens[children].tolist() or [codec.special.end]

        reference.generate(
            torch.tensor([source]), decoder_input_ids=torch.tensor([prompt]), prefix_allowed_tokens_fn=allowed
        )

    mentions = [mention for abstract in abstracts for mention in abstract]
    queries = [Passage(one.text, one.left, one.right) for one in Random(0).sample(mentions, sample + 1)]
    generate(queries.pop())
    published = sample / seconds(lambda: list(map(generate, queries)))
    print(f"transformers' generate: {published:.1f} mentions a second")
    for mode in ("generative", "hybrid"):
        ours = Linker.load("mesh", model, mode=mode)
        ours.link(["weak hearts"])
        rate = len(mentions) / seconds(lambda ours=ours: list(ours.link_documents(abstracts)))
        print(f"{mode}: {rate:.0f} mentions a second, {rate / published:.0f} times as many")


if __name__ == "__main__":
    typer.run(main)
