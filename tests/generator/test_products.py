import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel.core.hardware import Hardware
from spacy_genbioel.generator import layers

from .test_decoder import needs_int8

pytestmark = needs_int8


def linear(weight, bias, activation=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "has_vnni", lambda: False)
        return layers.Linear(weight, bias, Hardware.choose("cpu", "int8"), activation)


@given(st.integers(1, 9), st.integers(1, 70), st.integers(1, 40))
def test_a_product_of_any_shape_is_close_to_fp32(count, inputs, outputs):
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(count, inputs), torch.randn(outputs, inputs) / inputs**0.5, torch.randn(outputs)
    torch.testing.assert_close(linear(weight, bias)(rows), rows @ weight.T + bias, atol=0.05, rtol=0)


@pytest.mark.parametrize("activation", layers.ACTIVATIONS)
def test_activations_are_pytorchs(activation):
    values = torch.cat([torch.linspace(-12, 12, 999), torch.tensor([-1e4, 1e4])])
    found = linear(torch.zeros(len(values), 2), values, activation)(torch.zeros(1, 2))
    torch.testing.assert_close(found[0], layers.ACTIVATIONS[activation](values.clone()), atol=1e-5, rtol=1e-6)


@pytest.mark.parametrize("inputs", [384, 512, 4096])
def test_the_largest_sums_do_not_overflow(inputs):
    rows = torch.tensor([[1.0], [-1.0], [0.0]]).repeat(1, inputs)
    found = linear(torch.ones(1, inputs), torch.zeros(1))(rows)
    assert found[:, 0].tolist() == pytest.approx([inputs, -inputs, 0], rel=1e-5)


def test_a_row_has_the_same_result_alone_and_shared_among_threads(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    torch.manual_seed(0)
    rows, layer = torch.randn(203, 32) * torch.rand(203, 1) ** 4, linear(torch.randn(48, 32), torch.randn(48))
    assert np.array_equal(layer(rows), torch.cat(list(map(layer, rows.split(1)))))
