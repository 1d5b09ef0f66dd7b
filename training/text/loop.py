"""The encoder's training loop: repeatable from a seed, and resumable from a checkpoint."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from newsieve.features.arrays import Floats
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.hub_encoder import HubEncoder
from newsieve.models.bert.packing import PackedRows
from newsieve.models.bert.tokenizer import Tokens
from newsieve.training.text.checkpoint import restore, save

log = logging.getLogger(__name__)

Trainable = Encoder | HubEncoder

WARM_UP_SHARE = 0.06
EXIT_LOSS_WEIGHT = 0.5
REPORT_SECONDS = 10
# Not cuDNN's, which is compiled anew for each shape of batch.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(frozen=True)
class Lesson:
    """One epoch's texts. `targets` and `weights` are [texts, heads]; a target may be soft."""

    tokens: Tokens
    targets: Floats
    weights: Floats


@dataclass(frozen=True)
class Recipe:
    epochs: int
    learning_rate: float
    batch_texts: int
    seed: int = 0
    temperature: float = 1.0
    """Divides the log-odds in the loss; a teacher's targets must be softened alike."""
    dropout: bool = True
    """It only costs time where no row is seen often."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    encoder: Trainable, lesson_for: Callable[[int], Lesson], recipe: Recipe, checkpoint: Path
) -> None:
    """Train the parameters that need gradients. Every epoch's lesson has the same length."""
    device = best_device()
    encoder.to(device).train(recipe.dropout)
    trained = [parameter for parameter in encoder.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, recipe.learning_rate, (0.9, 0.98), fused=True)
    step = restore(checkpoint, optimiser)
    lesson = lesson_for(0)
    per_epoch = math.ceil(len(lesson.targets) / recipe.batch_texts)
    steps = per_epoch * recipe.epochs
    progress = _Progress(step, steps)
    for epoch in range(step // per_epoch, recipe.epochs):
        lesson = lesson_for(epoch) if epoch else lesson
        order = np.random.default_rng([recipe.seed, epoch]).permutation(len(lesson.targets))
        for rows in np.array_split(order, per_epoch)[step - epoch * per_epoch :]:
            # Seeded by step, so that a resumed run drops out the same units.
            torch.manual_seed(recipe.seed * steps + step)
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * _schedule(step, steps)
            batch = Lesson(lesson.tokens.take(rows), lesson.targets[rows], lesson.weights[rows])
            loss = _loss(encoder, batch, recipe.temperature, device)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            step += 1
            if progress.report(step, loss) or step == steps:
                save(checkpoint, optimiser, step)
    encoder.eval()


@torch.no_grad()
def predict(encoder: Trainable, tokens: Tokens) -> Floats:
    """The log-odds of every stage, as [stages, texts, heads]."""
    device = best_device()
    encoder.to(device).eval()
    size = 2048 if device.type == "cuda" else 64
    texts = np.arange(len(tokens.lengths))
    parts = [
        _forward(encoder, tokens.take(texts[start : start + size]), device)
        for start in range(0, len(texts), size)
    ]
    logits: Floats = torch.cat(parts, dim=1).cpu().numpy()
    return logits


def _forward(encoder: Trainable, tokens: Tokens, device: torch.device) -> Tensor:
    packed = PackedRows(tokens, encoder.config.max_tokens, device)
    with (
        torch.autocast(device.type, torch.bfloat16, enabled=fast_in_bf16(device)),
        sdpa_kernel(ATTENTION_KERNELS),
    ):
        return torch.stack(encoder(packed.ids, packed.positions, packed)).float()


def fast_in_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _loss(encoder: Trainable, batch: Lesson, temperature: float, device: torch.device) -> Tensor:
    targets, weights = (
        torch.from_numpy(array).to(device, non_blocking=True)
        for array in (batch.targets, batch.weights)
    )
    logits = _forward(encoder, batch.tokens, device) / temperature
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.expand_as(logits), weights, reduction="none"
    )
    by_stage = losses.sum(dim=2).mean(dim=1)
    return by_stage[-1] + EXIT_LOSS_WEIGHT * by_stage[:-1].sum()


def _schedule(step: int, steps: int) -> float:
    return min((step + 1) / (WARM_UP_SHARE * steps + 1), (steps - step) / steps)


class _Progress:
    def __init__(self, first_step: int, steps: int) -> None:
        self._first_step, self._steps = first_step, steps
        self._started = self._reported = time.monotonic()
        if first_step:
            log.info("resuming at step %d of %d", first_step, steps)

    def report(self, step: int, loss: Tensor) -> bool:
        """Log now and then, less often as the run goes on. Returns whether it did."""
        now = time.monotonic()
        elapsed = now - self._started
        if now - self._reported < min(max(REPORT_SECONDS, elapsed / 3), 120):
            return False
        self._reported = now
        left = elapsed / (step - self._first_step) * (self._steps - step)
        log.info("step %d of %d, loss %.3f, %.0f s left", step, self._steps, loss.item(), left)
        return True
