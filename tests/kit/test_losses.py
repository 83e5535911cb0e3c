import pytest
import torch

from citebench.kit.losses import errors


@pytest.mark.parametrize(("loss", "expected"), [("squared", [4, 0.25]), ("absolute", [2, 0.5])])
def test_errors(loss, expected):
    assert errors(loss, torch.tensor([1.0, 2.5]), torch.tensor([3.0, 2.0])).tolist() == expected
