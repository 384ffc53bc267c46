"""A model folder's parts are saved together, and checked."""

import json
import shutil
import tarfile

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from spacy_genbioel import InputError, Linker
from spacy_genbioel.linking.model import Model

from ..helpers import ROOT


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ROOT / "tests/released/format-2.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "pipeline/genbioel_linker/model"


@pytest.fixture(scope="module")
def saved(released, tmp_path_factory):
    Model.open(released).save(folder := tmp_path_factory.mktemp("model"))
    return folder


@given(place=st.floats(0, 0.999), bit=st.integers(0, 7), zero_tail=st.booleans())
def test_damage_to_any_file_is_named(saved, place, bit, zero_tail):
    for path in (path for path in saved.rglob("*") if path.is_file()):
        content = path.read_bytes()
        at = int(place * len(content))
        rest = bytes(len(content) - at) if zero_tail else bytes([content[at] ^ 1 << bit]) + content[at + 1 :]
        is_harmless = path.name == "manifest.json" and content[at : at + 1].isspace() or rest == content[at:]
        path.write_bytes(content[:at] + rest)
        try:
            if not is_harmless:
                with pytest.raises(InputError, match=path.name):
                    Model.open(saved)
        finally:
            path.write_bytes(content)


def test_a_missing_part_is_named_but_the_priors_may_be_deleted(saved, kb_file, tmp_path):
    shutil.copytree(saved, tmp_path, dirs_exist_ok=True)
    assert len(Linker.load(kb_file, tmp_path).link(["bad zork"])[0]) == 1
    (tmp_path / "precedents.json").unlink()
    assert len(Linker.load(kb_file, tmp_path).link(["bad zork"])[0]) > 1
    (tmp_path / "ranker.json").unlink()
    with pytest.raises(InputError, match="ranker.json"):
        Model.open(tmp_path)


@pytest.mark.parametrize(
    "name, tensor, value",
    [
        ("model.safetensors", "model.shared.weight", torch.nan),
        ("word_vectors.safetensors", "stems_rows", 1 << 20),
        ("word_vectors.safetensors", "scales", 0),
        ("classifier/concepts.safetensors", "vectors", 9),
    ],
)
def test_a_released_folder_has_its_values_checked(released, tmp_path, name, tensor, value):
    shutil.copytree(released, tmp_path, dirs_exist_ok=True)
    tensors = load_file(released / name)
    tensors[tensor] = tensors[tensor].clone().index_fill(0, torch.tensor([1]), value)
    save_file(tensors, tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: is damaged"):
        Model.open(tmp_path)


def test_the_shipped_models_manifest_says_what_each_part_learnt_from(tiny_model, tmp_path):
    shipped = Model.open().learnt_from
    assert all(shipped[part][-1]["vocabularies"] for part in ("generator", "word_vectors", "ranker", "finder"))
    Model.open(tiny_model).save(tmp_path)
    records = json.loads((tmp_path / "manifest.json").read_text())["learnt_from"]
    assert records == {"generator": [], "word_vectors": shipped["word_vectors"], "finder": shipped["finder"]}
