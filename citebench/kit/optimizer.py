"""Adam, without the classes of `torch.optim`: making one imports the compiler, for seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam

# The defaults of `torch.optim.Adam`.
_BETAS = (0.9, 0.999)
_EPSILON = 1e-8


class Adam:
    """Takes the same steps as `torch.optim.Adam(fused=True)`, through the function that it calls.

    Parameters
    ----------
    parameters
        The tensors to update.
    learning_rate, weight_decay
        The size of a step, which may be changed between steps, and the penalty on the weights.
    decoupled
        Whether the decay is that of AdamW.

    Attributes
    ----------
    state
        The `step`, `exp_avg` and `exp_avg_sq` of each parameter that has had a gradient, by its
        position.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        learning_rate: float,
        weight_decay: float,
        *,
        decoupled: bool,
    ) -> None:
        self.parameters = list(parameters)
        self.learning_rate = learning_rate
        self._weight_decay = weight_decay
        self._decoupled = decoupled
        self.state: dict[int, dict[str, Tensor]] = {}

    def zero_grad(self) -> None:
        """Drop the gradients."""
        for parameter in self.parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Update each parameter that has a gradient."""
        parameters, gradients, states = [], [], []
        for position, parameter in enumerate(self.parameters):
            if parameter.grad is None:
                continue
            if position not in self.state:
                self.state[position] = _first_state(parameter)
            parameters.append(parameter)
            gradients.append(parameter.grad)
            states.append(self.state[position])
        adam(
            parameters,
            gradients,
            exp_avgs=[state["exp_avg"] for state in states],
            exp_avg_sqs=[state["exp_avg_sq"] for state in states],
            max_exp_avg_sqs=[],
            state_steps=[state["step"] for state in states],
            fused=True,
            decoupled_weight_decay=self._decoupled,
            amsgrad=False,
            beta1=_BETAS[0],
            beta2=_BETAS[1],
            lr=self.learning_rate,
            weight_decay=self._weight_decay,
            eps=_EPSILON,
            maximize=False,
        )

    def load_state(self, state: dict[int, dict[str, Tensor]]) -> None:
        """Go on from the `state` of an optimizer of such parameters, on whatever device."""
        for position, tensors in state.items():
            self.state[position] = _first_state(self.parameters[position])
            for name, own in self.state[position].items():
                own.copy_(tensors[name])


def _first_state(parameter: Tensor) -> dict[str, Tensor]:
    return {
        "step": torch.zeros((), dtype=torch.float32, device=parameter.device),
        "exp_avg": torch.zeros_like(parameter),
        "exp_avg_sq": torch.zeros_like(parameter),
    }
