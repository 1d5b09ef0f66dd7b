"""Trains the splice finder on examples that are made as it goes."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from newsieve.features.picture import BLOCK
from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.inputs import finder_inputs
from newsieve.models.network import Device
from newsieve.training.pictures.photographs import Photograph
from newsieve.training.pictures.splices import SpliceMaker

logger = logging.getLogger(__name__)

_BATCH_SIZE = 32
# A whole CASIA picture, and a crop that most small web pictures cover.
_SIZES = ((384, 256), (272, 208))
_SMALLEST_FORGERY_BLOCKS = 3
_BATCHES_BETWEEN_USES = 50


class _Batches(Dataset[tuple[Tensor, ...]]):
    def __init__(self, maker: SpliceMaker, count: int) -> None:
        self._maker = maker
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> tuple[Tensor, ...]:
        random = np.random.default_rng(index)
        width, height = size = _SIZES[index % len(_SIZES)]
        examples = []
        for _ in range(_BATCH_SIZE):
            pixels, mask = self._maker.example(random, size)
            blocks = mask.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK)
            pasted = blocks.sum(axis=1, dtype=np.float32).sum(axis=2) / (255 * BLOCK * BLOCK)
            examples.append((*finder_inputs(pixels), pasted))
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))


def train_finder(photographs: Sequence[Photograph], steps: int, device: Device) -> SpliceFinder:
    torch.manual_seed(0)
    batches = DataLoader(
        _Batches(SpliceMaker(photographs), steps // 2),
        batch_size=None,
        num_workers=(os.cpu_count() or 1) - 1,
        pin_memory=device == "cuda",
    )
    finder = SpliceFinder().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(finder.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step, (planes, matches, pasted) in enumerate(_twice(batches, device), 1):
        with torch.autocast(device, torch.bfloat16):
            logits, heat = finder(planes, matches)
        loss = _loss(logits.float(), heat.float(), pasted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            logger.info("splice finder: step %d of %d, loss %.3f", step, steps, loss.item())
    trained: SpliceFinder = finder.cpu().eval()
    return trained


def _twice(batches: Iterable[Sequence[Tensor]], device: Device) -> Iterator[Sequence[Tensor]]:
    """Each batch again a little later, in portrait: making one takes longer than learning it."""
    portraits: deque[Sequence[Tensor]] = deque()
    for batch in batches:
        planes, matches, pasted = (tensor.to(device, non_blocking=True) for tensor in batch)
        yield planes, matches, pasted
        portraits.append((planes.transpose(1, 2).contiguous(), matches.mT, pasted.mT))
        if len(portraits) > _BATCHES_BETWEEN_USES:
            yield portraits.popleft()
    yield from portraits


def _loss(logits: Tensor, heat: Tensor, pasted: Tensor) -> Tensor:
    forged = (pasted.sum((1, 2)) >= _SMALLEST_FORGERY_BLOCKS).float()
    # The blocks teach far more than the one label does, and few of them are pasted.
    blocks = functional.binary_cross_entropy_with_logits(heat, pasted, 1 + 2 * pasted)
    return 4 * blocks + 0.5 * functional.binary_cross_entropy_with_logits(logits, forged)
