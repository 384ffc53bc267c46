"""Our embedding search and encoder beside libraries that could replace them: python -m benchmarks.libraries DATA

It needs `pip install faiss-cpu usearch onnxruntime onnx`.
"""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import typer

from spacy_genbioel import Linker
from spacy_genbioel.core.arrays import Ragged
from spacy_genbioel.embeddings.texts import Wordings
from spacy_genbioel.generator.network import Network
from spacy_genbioel.kb.normalize import normalize
from spacy_genbioel.linking.model import DEFAULT_MODEL
from training.datasets import HPO, corpus

from .measuring import seconds

NEIGHBOURS = 36
_REPEATS = 100

Search = Callable[[np.ndarray], np.ndarray]


def _faiss(vectors: np.ndarray) -> tuple[Search, int]:
    import faiss

    index = faiss.index_factory(vectors.shape[1], f"IVF{len(vectors) // 400},PQ96x4fs", faiss.METRIC_INNER_PRODUCT)
    index.train(vectors[:: len(vectors) // 40_000 + 1])
    index.add(vectors)
    index.nprobe = 20
    return lambda queries: index.search(queries, NEIGHBOURS)[1], faiss.serialize_index(index).nbytes


def _usearch(vectors: np.ndarray) -> tuple[Search, int]:
    from usearch.index import Index

    index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
    index.add(np.arange(len(vectors)), vectors)
    return lambda queries: index.search(queries, NEIGHBOURS).keys, index.serialized_length


def searches(data: Path) -> None:
    """The share of each mention's true ten nearest names among those returned."""
    indexes = Linker.load(data / HPO, mode="lexical").builder.indexes
    index, count = indexes.embeddings, len(indexes.kb.names)
    texts = {normalize(one.text[note.start : note.end]) for one in corpus(data, "bc8", "dev") for note in one.linked()}
    queries, vectors = Wordings.of(sorted(texts), indexes.word_vectors), index.names.vectors(np.arange(count))
    queries = queries.vectors(np.arange(len(texts)))
    nearest = torch.from_numpy(queries @ vectors.T).topk(10).indices.tolist()

    def ours(_: np.ndarray) -> tuple[Search, int]:
        size = index.signs.nbytes + index.members.values.nbytes + index.centers.nbytes
        return lambda own: index.search(own, NEIGHBOURS)[1].reshape(len(own), -1), size

    print("| Search | Nearest ten found | µs a mention, in bulk | µs for three | Bytes a name |\n|" + " --- |" * 5)
    for title, build in (("Ours", ours), ("FAISS", _faiss), ("USearch", _usearch)):
        search, size = build(vectors)
        found = np.mean([len(set(own) & set(true)) / 10 for own, true in zip(search(queries), nearest, strict=True)])
        bulk = seconds(lambda search=search: search(queries)) / len(queries)
        threes = [queries[start : start + 3] for start in range(0, 3 * _REPEATS, 3)]
        few = seconds(lambda search=search, threes=threes: list(map(search, threes))) / _REPEATS
        print(f"| {title} | {100 * found:.1f} | {1e6 * bulk:.0f} | {1e6 * few:.0f} | {size / count:.0f} |", flush=True)


def _onnx_encoder(folder: Path) -> Callable[[np.ndarray], object]:
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from transformers import BartModel

    encoder = BartModel.from_pretrained(DEFAULT_MODEL, dtype=torch.float32, attn_implementation="eager").encoder
    options = {"input_names": ["tokens"], "dynamic_axes": {"tokens": [0, 1]}, "dynamo": False}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(encoder, (torch.ones(2, 5, dtype=torch.long),), folder / "fp32.onnx", **options)
    quantize_dynamic(folder / "fp32.onnx", folder / "int8.onnx", per_channel=True)
    session = onnxruntime.InferenceSession(folder / "int8.onnx")
    return lambda tokens: session.run(None, {"tokens": tokens})


def encoders() -> None:
    """In 8 bits. Ours also projects the decoder's keys and values, which is a twelfth more work."""
    linker = Linker.load({"1": "name"})
    checkpoint, sizes = linker.model.checkpoint, (1, 3, 64)
    network = Network(checkpoint.config, checkpoint.weights(), linker.builder.hardware)
    print("\n| Encoder, µs | " + " | ".join(f"{size} mentions" for size in sizes) + " |\n|" + " --- |" * 4)
    with TemporaryDirectory() as scratch, torch.inference_mode():
        systems = {
            "Ours": lambda tokens: network.encode(Ragged(tokens.ravel(), np.arange(len(tokens) + 1) * 7)),
            "ONNX Runtime": _onnx_encoder(Path(scratch)),
        }
        for title, encode in systems.items():
            cells = []
            for size in sizes:
                encode(tokens := np.random.default_rng(0).integers(5, 5000, (size, 7)))
                time.sleep(0.5)  # until the other library's threads stop spinning
                total = seconds(lambda encode=encode, tokens=tokens: list(map(encode, [tokens] * _REPEATS)))
                cells.append(f"{1e6 * total / _REPEATS:,.0f}")
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main(data: Path) -> None:
    searches(data)
    encoders()


if __name__ == "__main__":
    typer.run(main)
