"""Finding a model by folder or by its name on the Hugging Face hub."""

import re
import sys
from os import PathLike
from pathlib import Path

from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

from ..core.errors import InputError

_WEIGHTS = ("model.safetensors", "adapter.safetensors", "pytorch_model.bin")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def is_hub_name(model: str | PathLike[str]) -> bool:
    return isinstance(model, str) and not Path(model).exists() and bool(_HUB_NAME.fullmatch(model))


def find_model(model: str | PathLike[str]) -> Path:
    """The model's folder. A model that is already in the cache opens no connection."""
    if is_hub_name(model):
        return _cached(str(model)) or _download(str(model))
    folder = Path(model).expanduser()
    if not folder.is_dir():
        raise InputError("no such model folder", model)
    return folder


def _cached(name: str) -> Path | None:
    for weights in _WEIGHTS:
        if isinstance(path := try_to_load_from_cache(name, weights), str):
            return Path(path).parent
    return None


def _download(name: str) -> Path:
    print(f"Downloading {name} from the Hugging Face hub (once)", file=sys.stderr)
    try:
        # The weights come last, so that their presence means that the rest is there too.
        snapshot_download(name, allow_patterns=["*.json", "merges.txt", "word_vectors.safetensors", "classifier/*"])
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[weights]))
            if (folder / weights).exists():
                return folder
        cause = "it has no PyTorch weights"
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        cause = type(error).__name__
    cache_folder = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    raise InputError(
        f"{name} is not a folder or a cached model, and could not be downloaded ({cause}). On a machine with "
        f"a network, run `hf download {name}`, and copy the {cache_folder.name} folder from its cache to "
        f"{cache_folder}"
    )
