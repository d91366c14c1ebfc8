"""The optimiser SOAP."""

import io

import pytest
import torch

from tests.training.runs import train, weights_of
from vexzoo.training.algorithms.soap import Soap


def correlated_problem():
    """Inputs that are nearly equal, and targets that depend on their differences."""
    generator = torch.Generator().manual_seed(0)
    differences = torch.randn(256, 6, generator=generator)
    inputs = torch.randn(256, 1, generator=generator) + 0.02 * differences
    return inputs, differences[:, :3] - differences[:, 3:]


def fit(optimizer, weights, steps):
    inputs, targets = correlated_problem()
    for _ in range(steps):
        optimizer.zero_grad()
        loss = (inputs @ weights - targets).square().mean()
        loss.backward()
        optimizer.step()
    return loss.item()


def test_it_fits_correlated_inputs_far_sooner_than_adam():
    losses = {}
    for kind in Soap, torch.optim.Adam:
        weights = torch.zeros(6, 3, requires_grad=True)
        losses[kind] = fit(kind([weights], lr=0.5), weights, steps=200)
    assert losses[Soap] < 0.1 * losses[torch.optim.Adam]


def test_it_rotates_an_axis_as_long_as_an_observation():
    generator, losses = torch.Generator().manual_seed(0), {}
    differences = torch.randn(1000, 420, generator=generator)
    inputs = torch.randn(1000, 1, generator=generator) + 0.05 * differences
    for kind in Soap, torch.optim.Adam:
        weights = torch.zeros(420, 2, requires_grad=True)
        optimizer = kind([weights], lr=0.05)
        for _ in range(150):
            optimizer.zero_grad()
            (loss := (inputs @ weights - differences[:, :2]).square().mean()).backward()
            optimizer.step()
        losses[kind] = loss.item()
    assert losses[Soap] < 0.5 * losses[torch.optim.Adam]


def test_without_a_gradient_the_weights_only_decay():
    weights = torch.ones(4, 3, requires_grad=True)
    weights.grad = torch.zeros(4, 3)
    Soap([weights], lr=0.1, weight_decay=0.5).step()
    torch.testing.assert_close(weights, torch.full((4, 3), 0.95))


def test_it_goes_on_from_its_stored_state_as_if_it_had_never_stopped():
    weights = torch.zeros(6, 3, requires_grad=True)
    fit(first := Soap([weights], lr=0.1), weights, steps=30)
    torch.save(first.state_dict(), file := io.BytesIO())
    twin = weights.detach().clone().requires_grad_()
    second = Soap([twin], lr=0.1)
    second.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    assert fit(first, weights, steps=30) == fit(second, twin, steps=30)


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("algo", ["ppo", "dqn", "lookahead"])
def test_every_learner_resumes_with_it(algo, tmp_path):
    changes = {"algo": algo, "optimizer": "soap", "pooled": 4, "checkpoints": 1}
    changes |= {"learning_starts": 64} if algo == "dqn" else {}
    train(tmp_path, steps=1024, **changes)
    before = weights_of(tmp_path)
    train(tmp_path, steps=2048, resume=True, **changes)
    assert weights_of(tmp_path) != before
