import torch

from spacy_genbioel.train.muon import Muon


def test_its_steps_are_those_of_pytorchs_own():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((8, 24), (8, 24), (24, 8), (8, 8))]
    ours, theirs = ([one.clone().requires_grad_() for one in start] for _ in range(2))
    optimizers = {
        Muon([{"params": ours, "lr": 0.1}], 0.05, torch.float32): ours,
        torch.optim.Muon(theirs, 0.1, 0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"): theirs,
    }
    for _ in range(3):
        gradients = list(map(torch.randn_like, start))
        for optimizer, weights in optimizers.items():
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad = gradient.clone()
            optimizer.step()
    for before, one, other in zip(start, ours, theirs, strict=True):
        assert (one - other).norm() < 0.05 * (other - before).norm()
