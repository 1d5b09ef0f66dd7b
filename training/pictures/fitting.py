"""The one training loop for every model of text with pictures, so that they compare fairly."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.vilbert.model import TextStream, Vilbert
from newsieve.training.pictures.pairs import Pairs
from newsieve.training.pictures.settings import PairSettings

BATCH_SIZE = 32
ROWS_PER_PICTURE = 4
# Each over its layers' width, since a wider layer moves further for the same step.
PRETRAINED_RATE = 0.03
NEW_RATE = 0.1


def fit(model: nn.Module, pairs: Pairs, positive: Mask, settings: PairSettings) -> None:
    random = np.random.default_rng(settings.seed)
    epochs = [_draw_epoch(random, pairs.pictures) for _ in range(settings.epochs)]
    batches = np.array_split(np.concatenate(epochs), -(-sum(map(len, epochs)) // BATCH_SIZE))
    targets = torch.tensor(positive, dtype=torch.float32, device=settings.device)
    model.to(settings.device).train()
    optimiser = torch.optim.AdamW(_parameter_groups(model, settings), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    for rows in batches:
        loss = functional.binary_cross_entropy_with_logits(model(pairs.take(rows)), targets[rows])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    model.eval()


@torch.no_grad()
def predict(model: nn.Module, pairs: Pairs) -> Floats:
    batches = np.array_split(np.arange(len(pairs)), len(pairs) // BATCH_SIZE + 1)
    return torch.cat([model(pairs.take(rows)) for rows in batches]).cpu().numpy()


def _draw_epoch(random: np.random.Generator, pictures: Indices) -> Indices:
    """Rows in a random order, with only a few of each picture: one shared widely is one case."""
    shuffled = random.permutation(len(pictures))
    by_picture = shuffled[np.argsort(pictures[shuffled], kind="stable")]
    turn = np.arange(len(pictures)) - np.searchsorted(pictures[by_picture], pictures[by_picture])
    return random.permutation(by_picture[turn < ROWS_PER_PICTURE])


def _parameter_groups(model: nn.Module, settings: PairSettings) -> list[dict[str, object]]:
    pretrained_kind = Vilbert if settings.checkpoint else TextStream
    parts = [
        module for module in model.modules() if isinstance(module, pretrained_kind | TextStream)
    ]
    pretrained = {id(weight) for part in parts for weight in part.parameters()}
    old = [weight for weight in model.parameters() if id(weight) in pretrained]
    new = [weight for weight in model.parameters() if id(weight) not in pretrained]
    width = settings.shape.width
    return [
        {"params": old, "lr": PRETRAINED_RATE / 2 / width},
        {"params": new, "lr": NEW_RATE / width},
    ]
