"""The published ELA classifier, which the study of pairs compares with the others."""

import numpy as np
from torch import nn

from newsieve.features.ela import error_levels
from newsieve.features.picture import Pixels, resize

SIDE = 64


def level_thumbnail(pixels: Pixels) -> Pixels:
    """Error levels, brightened until the highest is white, at the classifier's size."""
    levels = error_levels(pixels)
    return resize(levels * np.uint8(255 // max(levels.max(), 1)), SIDE, SIDE)


def published_classifier() -> nn.Sequential:
    """Two convolutions of 32 kernels five wide, each max-pooled, then a hidden layer of 256."""
    pooled_side = ((SIDE - 4) // 2 - 4) // 2
    return nn.Sequential(
        *(nn.Conv2d(3, 32, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 32, 5), nn.ReLU(), nn.MaxPool2d(2)),
        nn.Flatten(),
        *(nn.Linear(32 * pooled_side**2, 256), nn.ReLU(), nn.Dropout(0.5), nn.Linear(256, 1)),
    )
