"""Scores captions and thumbnails with one head's ViLBERT."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor

from newsieve.features.arrays import Floats
from newsieve.features.picture import Pixels
from newsieve.models.bert.config import TOKENIZER
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.network import Device
from newsieve.models.vilbert.regions import RegionExtractor, Regions
from newsieve.models.vilbert.weights import load_vilbert

_REMEMBERED_PICTURES = 256
# On a CPU more pictures at once are no faster, and each takes 20 MB on its way through ResNet.
_PAIRS_AT_ONCE_ON_CPU = 4


class PairScorer:
    def __init__(self, folder: Path, device: Device) -> None:
        model = load_vilbert(folder)
        config = model.config
        self._score: Callable[[Tokens, Regions], Tensor] = model
        self._at_once = _PAIRS_AT_ONCE_ON_CPU
        if device == "cuda":
            from newsieve.models.vilbert.gpu import MOST_PAIRS, GpuVilbert

            self._score, self._at_once = GpuVilbert(model), MOST_PAIRS
        self._tokenizer = Tokenizer(folder / TOKENIZER, config.text.max_tokens)
        self._extract = RegionExtractor(config.regions, config.size.grid_side, device)
        self._seen: LRUCache[bytes, Regions] = LRUCache(_REMEMBERED_PICTURES)
        self._remembering = Lock()

    def __call__(self, captions: Sequence[str], thumbnails: Pixels) -> Floats:
        logits = []
        for start in range(0, len(captions), self._at_once):
            part = slice(start, start + self._at_once)
            tokens = self._tokenizer.encode(captions[part])
            logits.append(self._score(tokens, self._regions(thumbnails[part])).cpu().numpy())
        return np.concatenate(logits)

    def _regions(self, thumbnails: Pixels) -> Regions:
        """Nearly all the work is here, and it is done once for a picture whatever its captions."""
        keys = [hashlib.sha256(thumbnail.tobytes()).digest() for thumbnail in thumbnails]
        with self._remembering:
            known = {key: self._seen[key] for key in keys if key in self._seen}
        if new := {key: row for row, key in enumerate(keys) if key not in known}:
            found = self._extract(thumbnails[[*new.values()]])
            for key, features, boxes in zip(new, *found, strict=True):
                known[key] = Regions(features.clone(), boxes.clone())
            with self._remembering:
                self._seen.update(known)
        return Regions(*map(torch.stack, zip(*(known[key] for key in keys), strict=True)))
