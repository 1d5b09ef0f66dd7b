"""Trains the splice finder on examples that are made as it goes."""

import logging
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from newsieve.features.arrays import Floats
from newsieve.features.copy_move import block_sums
from newsieve.features.picture import BLOCK
from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.inputs import finder_inputs
from newsieve.models.network import Device
from newsieve.training.pictures.photographs import Photograph
from newsieve.training.pictures.precision import mixed_precision
from newsieve.training.pictures.splices import Size, SpliceMaker

logger = logging.getLogger(__name__)

_STEPS_BETWEEN_REPORTS = 500
# A whole CASIA picture, and a crop that most small web pictures cover.
_SIZES = ((384, 256), (272, 208))
_WINDOW_BLOCKS = 18
_STEPS_BETWEEN_WHOLE_PICTURES = 9
_SMALLEST_FORGERY_BLOCKS = 3


class _Example(NamedTuple):
    planes: NDArray[np.int8]
    matches: Floats
    pasted: Floats
    """The share of each block that was pasted in."""


class _Batches(Dataset[list[Tensor]]):
    """Seeded by step, so that any number of processes makes the same ones."""

    def __init__(self, maker: SpliceMaker, pictures: int) -> None:
        self._maker, self._pictures = maker, pictures

    def __getitem__(self, step: int) -> list[Tensor]:
        random, size = np.random.default_rng(step), _SIZES[step % 2]
        examples = [_example(self._maker, random, size) for _ in range(self._pictures)]
        # A window shows a seam at a quarter of the cost of its whole picture.
        if step % _STEPS_BETWEEN_WHOLE_PICTURES:
            examples = [window for example in examples for window in _windows(example, random)]
        planes, matches, pasted = map(torch.from_numpy, map(np.stack, zip(*examples, strict=True)))
        if random.random() < 0.3:
            return [planes.transpose(1, 2).contiguous(), matches.mT, pasted.mT]
        return [planes, matches, pasted]


def train_finder(
    photographs: Sequence[Photograph], steps: int, pictures_per_step: int, device: Device
) -> SpliceFinder:
    torch.manual_seed(0)
    batches = DataLoader(
        _Batches(SpliceMaker(photographs), pictures_per_step),
        batch_size=None,
        sampler=range(steps),
        num_workers=max(0, len(os.sched_getaffinity(0)) - 2),
    )
    finder = SpliceFinder()
    finder.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(finder.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    losses = []
    for step, batch in enumerate(batches, 1):
        planes, matches, pasted = (each.to(device) for each in batch)
        with mixed_precision(device):
            logits, heat = finder(planes, matches)
        loss = _loss(logits.float(), heat.float(), pasted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.detach())
        if step % _STEPS_BETWEEN_REPORTS == 0:
            logger.info("step %d of %d, loss %.3f", step, steps, torch.stack(losses).mean())
            losses.clear()
    return finder.cpu().eval()


def _example(maker: SpliceMaker, random: np.random.Generator, size: Size) -> _Example:
    pixels, mask = maker.example(random, size)
    shares = np.asarray(mask / (255 * BLOCK**2), np.float32)
    return _Example(*finder_inputs(pixels), block_sums(shares))


def _windows(example: _Example, random: np.random.Generator) -> list[_Example]:
    """One anywhere, and one over a pasted block if there is any."""
    anywhere = random.integers(example.pasted.shape, size=(2, 2))
    pasted_blocks = np.argwhere(example.pasted > 0.2)
    targets = [anywhere[0], random.choice(pasted_blocks) if len(pasted_blocks) else anywhere[1]]
    windows = []
    for target in targets:
        corner = target - random.integers(3, _WINDOW_BLOCKS - 3, size=2)
        corner = corner.clip(0, np.subtract(example.pasted.shape, _WINDOW_BLOCKS))
        rows, columns = (slice(start, start + _WINDOW_BLOCKS) for start in corner)
        area = tuple(slice(each.start * BLOCK, each.stop * BLOCK) for each in (rows, columns))
        windows.append(
            _Example(
                example.planes[area],
                example.matches[:, rows, columns],
                example.pasted[rows, columns],
            )
        )
    return windows


def _loss(logits: Tensor, heat: Tensor, pasted: Tensor) -> Tensor:
    forged = (pasted.sum((1, 2)) >= _SMALLEST_FORGERY_BLOCKS).float()
    # The blocks teach far more than the one label does, and few of them are pasted.
    blocks = functional.binary_cross_entropy_with_logits(heat, pasted, 1 + pasted)
    return 4 * blocks + 0.5 * functional.binary_cross_entropy_with_logits(logits, forged)
