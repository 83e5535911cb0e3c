import copy

import pytest
import torch

from citebench.kit.optimizer import Adam


def descend(layers, optimizer, steps):
    """The second layer has a gradient only in every other step."""
    for step in steps:
        optimizer.zero_grad()
        used = layers if step % 2 else layers[:1]
        used(torch.arange(3.0) - step).square().sum().backward()
        optimizer.step()


@pytest.fixture
def layers():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Linear(4, 2))


@pytest.mark.slow
@pytest.mark.parametrize("theirs", [torch.optim.Adam, torch.optim.AdamW])
def test_its_steps_are_those_of_torchs_class(layers, theirs):
    twin = copy.deepcopy(layers)
    ours = Adam(layers.parameters(), 0.1, 0.3, decoupled=theirs is torch.optim.AdamW)
    descend(layers, ours, range(6))
    descend(twin, theirs(twin.parameters(), 0.1, weight_decay=0.3, fused=True), range(6))
    torch.testing.assert_close(layers.state_dict(), twin.state_dict(), rtol=0, atol=0)


def test_it_goes_on_from_anothers_state(layers):
    first = Adam(layers.parameters(), 0.1, 0.0, decoupled=False)
    descend(layers, first, range(3))
    twin = copy.deepcopy(layers)
    second = Adam(twin.parameters(), 0.1, 0.0, decoupled=False)
    second.load_state(first.state)
    descend(layers, first, range(3, 6))
    descend(twin, second, range(3, 6))
    torch.testing.assert_close(layers.state_dict(), twin.state_dict(), rtol=0, atol=0)
