"""The splice finder: a small U-Net that marks the pasted blocks and scores the whole picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from newsieve.models.ela.inputs import PLANES

_WIDTH = 48


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = _convolution(width, width, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = features + self.change(features)
        return changed


class SpliceFinder(nn.Module):
    """Takes a batch of `FinderInputs`; gives a logit for each picture and for each 8 × 8 block."""

    def __init__(self) -> None:
        super().__init__()
        self.traces = nn.Sequential(
            _convolution(PLANES, 32, stride=2),
            _convolution(32, 32, stride=2),
            _Residual(32),
            _convolution(32, 32, stride=2),
        )
        self.copies = _convolution(3, 16)
        self.blocks = nn.Sequential(_convolution(_WIDTH, _WIDTH), _Residual(_WIDTH))
        self.surroundings = nn.Sequential(
            _convolution(_WIDTH, _WIDTH, stride=2), _Residual(_WIDTH), _Residual(_WIDTH, 2)
        )
        # A noise level or block grid is suspicious only where it differs from the picture's own.
        self.whole_picture = nn.Conv2d(2 * _WIDTH, _WIDTH, 1)
        self.compared = nn.Sequential(_Residual(_WIDTH, 2), _Residual(_WIDTH))
        self.merged = _convolution(_WIDTH, _WIDTH)
        self.heat = nn.Conv2d(_WIDTH, 1, 1)
        self.verdict = nn.Linear(2 * _WIDTH, 1)

    def forward(self, planes: Tensor, matches: Tensor) -> tuple[Tensor, Tensor]:
        traces = self.traces(planes.permute(0, 3, 1, 2) / 32)
        fine = self.blocks(torch.cat([traces, self.copies(matches)], dim=1))
        coarse = self.surroundings(fine)
        coarse = self.compared(coarse + self.whole_picture(_summary(coarse)))
        merged = self.merged(fine + functional.interpolate(coarse, size=fine.shape[2:]))
        return self.verdict(_summary(merged).flatten(1))[:, 0], self.heat(merged)[:, 0]


def _summary(features: Tensor) -> Tensor:
    return torch.cat([features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)], 1)
