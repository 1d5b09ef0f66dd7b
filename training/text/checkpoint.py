"""The state of a training run: its trained parameters, the optimiser's moments and the step."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file


def save(file: Path, optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)}
    for index, parameter in enumerate(optimiser.param_groups[0]["params"]):
        state = {"value": parameter.detach(), **optimiser.state[parameter]}
        tensors |= {f"{index}.{name}": tensor.cpu() for name, tensor in state.items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    # An interruption during the write must leave the last checkpoint whole.
    partial = file.with_suffix(".partial")
    save_file(tensors, partial)
    partial.replace(file)


@torch.no_grad()
def restore(file: Path, optimiser: torch.optim.Optimizer) -> int:
    """Returns the number of steps already taken: zero if there is no checkpoint."""
    if not file.exists():
        return 0
    tensors = load_file(file)
    step = int(tensors.pop("step"))
    parameters = optimiser.param_groups[0]["params"]
    for key, tensor in tensors.items():
        index, name = key.split(".")
        parameter = parameters[int(index)]
        if name == "value":
            parameter.copy_(tensor)
        else:
            optimiser.state[parameter][name] = tensor.to(parameter.device, copy=True)
    return step
