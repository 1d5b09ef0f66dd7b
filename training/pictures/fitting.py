"""The one training loop for every model of text with pictures, so that they compare fairly."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.vilbert.model import TextStream, Vilbert
from newsieve.training.pictures.pairs import Pairs
from newsieve.training.pictures.precision import mixed_precision
from newsieve.training.pictures.settings import PairSettings

BATCH_SIZE = 32
ROWS_PER_PICTURE = 4
# Each is divided by the model's width, since a wider layer moves further for the same step.
_PRETRAINED_RATE = 0.02
_NEW_RATE = 0.1
_BATCHES_SORTED_TOGETHER = 8


def fit(model: nn.Module, pairs: Pairs, positive: Mask, settings: PairSettings) -> None:
    random = np.random.default_rng(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in _epoch(random, pairs)]
    targets = torch.tensor(positive, dtype=torch.float32, device=settings.device)
    model.to(settings.device).train()
    optimiser = torch.optim.AdamW(_parameter_groups(model, settings), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    for rows in batches:
        with mixed_precision(settings.device):
            logits = model(pairs.take(rows))
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(logits.float(), targets[rows]).backward()
        optimiser.step()
        schedule.step()
    model.eval()


@torch.no_grad()
def predict(model: nn.Module, pairs: Pairs) -> Floats:
    logits = np.empty(len(pairs), np.float32)
    for rows in _by_length(np.arange(len(pairs)), pairs):
        logits[rows] = model(pairs.take(rows)).cpu().numpy()
    return logits


def _epoch(random: np.random.Generator, pairs: Pairs) -> list[Indices]:
    """Batches with only a few rows of each picture: one that is shared widely is still one case."""
    shuffled = random.permutation(len(pairs))
    rows = shuffled[np.argsort(pairs.pictures[shuffled], kind="stable")]
    turn = np.arange(len(rows)) - np.searchsorted(pairs.pictures[rows], pairs.pictures[rows])
    drawn = random.permutation(rows[turn < ROWS_PER_PICTURE])
    pools = np.array_split(drawn, -(-len(drawn) // (_BATCHES_SORTED_TOGETHER * BATCH_SIZE)))
    batches = [batch for pool in pools for batch in _by_length(pool, pairs)]
    return [batches[place] for place in random.permutation(len(batches))]


def _by_length(rows: Indices, pairs: Pairs) -> list[Indices]:
    """Batches of texts of about one length, which need little padding."""
    in_order = rows[np.argsort(pairs.texts.lengths[rows], kind="stable")]
    return np.array_split(in_order, -(-len(rows) // BATCH_SIZE))


def _parameter_groups(model: nn.Module, settings: PairSettings) -> list[dict[str, object]]:
    kinds = (Vilbert, TextStream) if settings.checkpoint else (TextStream,)
    parts = [module for module in model.modules() if isinstance(module, kinds)]
    pretrained = {id(weight) for part in parts for weight in part.parameters()}
    old = [weight for weight in model.parameters() if id(weight) in pretrained]
    new = [weight for weight in model.parameters() if id(weight) not in pretrained]
    return [
        {"params": old, "lr": _PRETRAINED_RATE / settings.shape.width},
        {"params": new, "lr": _NEW_RATE / settings.shape.width},
    ]
