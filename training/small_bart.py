"""A narrow BART to train the default generator from: MiniLM's lower layers as its encoder, and a new decoder.

BERT's layers have the shape of BART's encoder layers, so MiniLM's weights carry over as they are.
"""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
from transformers import BartConfig, BartForConditionalGeneration

from spacy_genbioel.generator.hub import find_model

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_LAYERS, DECODER_LAYERS = 4, 2
POSITIONS = 160
EVERYDAY_TOKENS = 14_000  # of BERT's, which are in order of frequency; rarer ones stay only if names use them
LOG_NORMALIZER = 14.0
OUTPUT_GAIN = 1.5

_SPECIAL = {"<s>": "[CLS]", "<pad>": "[PAD]", "</s>": "[SEP]", "<unk>": "[UNK]"}
_LAYER_PARTS = {
    "self_attn.q_proj": "attention.self.query",
    "self_attn.k_proj": "attention.self.key",
    "self_attn.v_proj": "attention.self.value",
    "self_attn.out_proj": "attention.output.dense",
    "self_attn_layer_norm": "attention.output.LayerNorm",
    "fc1": "intermediate.dense",
    "fc2": "output.dense",
    "final_layer_norm": "output.LayerNorm",
}


def _tokenizer(tokens: Iterable[str]) -> Tokenizer:
    """BERT's word pieces, over bytes, so that no script is unknown."""
    pieces = [prefix + byte for prefix in ("", "##") for byte in sorted(pre_tokenizers.ByteLevel.alphabet())]
    numbers = {token: number for number, token in enumerate(dict.fromkeys([*_SPECIAL, *tokens, *pieces]))}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="<unk>", max_input_chars_per_word=400))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.BertPreTokenizer(), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)]
    )
    tokenizer.decoder = decoders.Sequence([decoders.WordPiece(), decoders.ByteLevel()])
    return tokenizer


def _token_counts(tokenizer: Tokenizer, texts: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter({"</s>": len(texts)})
    words = Counter(word for text in texts for word in text.split())
    for count, encoded in zip(words.values(), tokenizer.encode_batch(list(words)), strict=True):
        for token in encoded.tokens:
            counts[token] += count
    return counts


def write_small_bart(folder: Path, names: list[str]) -> None:
    """`names`, which are normalised, decide which rare tokens stay, and how likely each is at first."""
    torch.manual_seed(0)
    source = find_model(ENCODER)
    bert, rows = (
        load_file(source / "model.safetensors"),
        Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab(),
    )
    plain = [token for token in sorted(rows, key=rows.get) if token.isascii() and not token.startswith("[")]
    used = _token_counts(_tokenizer(plain), names)
    tokenizer = _tokenizer(token for token in plain if rows[token] < EVERYDAY_TOKENS or used[token] > 1)
    tokens = sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)

    table = bert["embeddings.word_embeddings.weight"]
    embeddings = table.std() * torch.randn(len(tokens), table.shape[1])
    for number, token in enumerate(tokens):
        if token.isascii() and (row := rows.get(_SPECIAL.get(token, token))) is not None:
            embeddings[number] = table[row]
    sizes = {"attention_heads": 12, "ffn_dim": 1536}
    config = BartConfig(
        vocab_size=len(tokens),
        d_model=table.shape[1],
        max_position_embeddings=POSITIONS,
        encoder_layers=ENCODER_LAYERS,
        decoder_layers=DECODER_LAYERS,
        init_std=0.03,
        **{f"{stack}_{name}": size for name, size in sizes.items() for stack in ("encoder", "decoder")},
    )
    model = BartForConditionalGeneration(config).requires_grad_(False)
    state = model.model.state_dict()
    state["shared.weight"].copy_(embeddings)
    positions = bert["embeddings.position_embeddings.weight"][:POSITIONS]
    state["encoder.embed_positions.weight"][2:] = positions + bert["embeddings.token_type_embeddings.weight"][0]
    state["decoder.embed_positions.weight"][2:] = positions
    for part in ("weight", "bias"):
        state[f"encoder.layernorm_embedding.{part}"].copy_(bert[f"embeddings.LayerNorm.{part}"])
        for layer in range(config.encoder_layers):
            for ours, theirs in _LAYER_PARTS.items():
                state[f"encoder.layers.{layer}.{ours}.{part}"].copy_(bert[f"encoder.layer.{layer}.{theirs}.{part}"])
    # With random signs, a new decoder does not merely predict the token that it was given.
    state[f"decoder.layers.{DECODER_LAYERS - 1}.final_layer_norm.weight"].normal_().sign_().mul_(OUTPUT_GAIN)

    # The root of each token's frequency: a rare token must stay cheap to copy from a mention.
    counts = _token_counts(tokenizer, names)
    prior = torch.tensor([math.log(counts[token] + 5) / 2 for token in tokens])
    model.final_logits_bias[0] = prior.log_softmax(0) + LOG_NORMALIZER - 2
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
