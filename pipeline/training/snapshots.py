"""The state of a fit, saved as it goes so that an interrupted one resumes."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

SECONDS_BETWEEN = 20.0


class Snapshot:
    """Holds the optimisers' parameters and moments. With no path it holds nothing."""

    def __init__(self, path: Path | None, optimisers: Sequence[torch.optim.Optimizer]) -> None:
        self._path = path
        self._optimisers = optimisers
        self._saved_at = time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN

    def save(self, steps_done: int) -> None:
        if self._path is None:
            return
        tensors = {"steps_done": torch.tensor(steps_done)}
        for number, optimiser in enumerate(self._optimisers):
            moments = optimiser.state_dict()["state"]
            for place, parameter in enumerate(_parameters(optimiser)):
                state = {"value": parameter.detach(), **moments.get(place, {})}
                tensors |= {f"{number}.{place}.{name}": tensor.cpu() for name, tensor in state.items()}
        save_file(tensors, self._path.with_suffix(".new"))
        self._path.with_suffix(".new").replace(self._path)
        self._saved_at = time.monotonic()

    def restore(self) -> int:
        """How many steps were done."""
        if self._path is None or not self._path.exists():
            return 0
        tensors = load_file(self._path)
        steps_done = int(tensors.pop("steps_done"))
        states: list[dict[int, dict[str, torch.Tensor]]] = [defaultdict(dict) for _ in self._optimisers]
        for key, tensor in tensors.items():
            owner, index, name = key.split(".")
            states[int(owner)][int(index)][name] = tensor
        for optimiser, state in zip(self._optimisers, states, strict=True):
            for place, parameter in enumerate(_parameters(optimiser)):
                parameter.data.copy_(state[place].pop("value"))
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return steps_done


def _parameters(optimiser: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [parameter for group in optimiser.param_groups for parameter in group["params"]]
