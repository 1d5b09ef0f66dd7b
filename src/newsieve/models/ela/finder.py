"""The splice finder: a small U-Net that marks the pasted blocks and scores the whole picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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
            _convolution(9, 16),
            _convolution(16, 32, stride=2),
            _convolution(32, 48, stride=2),
            _Residual(48),
            _convolution(48, 48, stride=2),
        )
        self.copies = _convolution(3, 16)
        self.blocks = nn.Sequential(_convolution(64, 64), _Residual(64))
        self.surroundings = nn.Sequential(
            _convolution(64, 64, stride=2), *(_Residual(64, dilation) for dilation in (1, 2, 4))
        )
        # A noise level or block grid is suspicious only where it differs from the picture's own.
        self.whole_picture = nn.Conv2d(128, 64, 1)
        self.compared = nn.Sequential(_Residual(64, 2), _Residual(64))
        self.merged = _convolution(64, 64)
        self.heat = nn.Conv2d(64, 1, 1)
        self.verdict = nn.Linear(128, 1)

    def forward(self, planes: Tensor, matches: Tensor) -> tuple[Tensor, Tensor]:
        colours, levels = planes.permute(0, 3, 1, 2).float().chunk(2, dim=1)
        noise = colours - functional.avg_pool2d(colours, 3, 1, 1, count_include_pad=False)
        scaled = [colours / 64 - 2, (noise / 8).clamp(-4, 4), (levels / 2).clamp(0, 4)]
        traces = self.traces(torch.cat(scaled, dim=1))
        fine = self.blocks(torch.cat([traces, self.copies(matches)], dim=1))
        coarse = self.surroundings(fine)
        coarse = self.compared(coarse + self.whole_picture(_summary(coarse)))
        merged = self.merged(fine + functional.interpolate(coarse, size=fine.shape[2:]))
        return self.verdict(_summary(merged).flatten(1))[:, 0], self.heat(merged)[:, 0]


def _summary(features: Tensor) -> Tensor:
    return torch.cat([features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)], 1)
