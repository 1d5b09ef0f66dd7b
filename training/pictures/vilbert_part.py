"""Trains ViLBERT for one head, and writes it into a bundle's `vilbert` part."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from newsieve.features.arrays import Floats, Mask
from newsieve.models.bert.pretrained import load_pretrained
from newsieve.models.vilbert.config import PairHead
from newsieve.models.vilbert.weights import save_vilbert
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.training.pictures.contenders import VilbertContender
from newsieve.training.pictures.fitting import fit, predict
from newsieve.training.pictures.pairs import prepare_pairs
from newsieve.training.pictures.settings import PairSettings

_DEFAULTS = PairSettings()


def train_vilbert(
    rows: Sequence[Item],
    positive: Mask,
    held_out: Sequence[Item],
    head: PairHead,
    out: Path,
    settings: PairSettings = _DEFAULTS,
) -> Floats:
    """Write `out/<head>`. Returns the held-out rows' logits: NaN without a readable picture."""
    pretrained = load_pretrained(settings.shape.text_model)
    pairs, usable = prepare_pairs([*rows, *held_out], pretrained.config, settings)
    trains, is_scored = np.split(usable, [len(rows)])
    if len(set(positive[trains])) < 2:
        raise InputError("ViLBERT needs rows of both classes that have a readable picture")
    training_rows, scored_rows = np.split(np.arange(len(pairs)), [trains.sum()])

    torch.manual_seed(settings.seed)
    model = VilbertContender(pretrained, pairs.region_table.features.shape[-1], settings)
    fit(model, pairs.take(training_rows), positive[trains], settings)
    save_vilbert(model.vilbert, out / head)

    logits = np.full(len(held_out), np.nan, np.float32)
    if is_scored.any():
        logits[is_scored] = predict(model, pairs.take(scored_rows))
    return logits
