"""Scoring on a GPU."""

from typing import Any

import torch
from numpy.typing import NDArray

from newsieve.features.arrays import Floats, Ints
from newsieve.schemas.errors import SettingsError


def gpu() -> str:
    if not torch.cuda.is_available():
        raise SettingsError("torch finds no NVIDIA GPU. Use --device cpu.")
    return "cuda"


class TorchArrays:
    def __init__(self, device: str) -> None:
        self._device = device

    def put(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.tensor(array, device=self._device)

    def get(self, array: torch.Tensor) -> Floats:
        return array.cpu().numpy()

    def sum_runs(self, rows: torch.Tensor, lengths: Ints) -> Floats:
        return self.get(torch.segment_reduce(rows, "sum", lengths=self.put(lengths)))
