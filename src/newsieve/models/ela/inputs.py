"""What the splice finder is shown of a picture, in training and in serving alike."""

from typing import NamedTuple

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.features.copy_move import copy_matches
from newsieve.features.ela import error_levels
from newsieve.features.picture import Pixels, whole_blocks


class FinderInputs(NamedTuple):
    planes: Pixels
    """Height by width by six: the colours, then their error levels."""
    matches: Floats


def finder_inputs(pixels: Pixels) -> FinderInputs:
    pixels = np.ascontiguousarray(whole_blocks(pixels))
    return FinderInputs(np.dstack([pixels, error_levels(pixels)]), copy_matches(pixels))
