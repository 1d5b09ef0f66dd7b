"""What the splice finder is shown of a picture, in training and in serving alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats
from newsieve.features.copy_move import copy_matches, fine_detail
from newsieve.features.ela import error_levels
from newsieve.features.picture import Pixels, luminance, whole_blocks

PLANES = 8


class FinderInputs(NamedTuple):
    planes: NDArray[np.int8]
    """Height by width by `PLANES`: three colours, their error levels, and fine detail twice."""
    matches: Floats


def finder_inputs(pixels: Pixels) -> FinderInputs:
    pixels = np.ascontiguousarray(whole_blocks(pixels))
    detail, evened = fine_detail(luminance(pixels))
    # Each is scaled to a spread of about 32.
    planes = np.empty((*detail.shape, PLANES), np.int8)
    planes[..., :3] = (pixels >> 1).view(np.int8) - 64
    planes[..., 3:6] = np.minimum(error_levels(pixels), 7) << 4
    planes[..., 6] = (4 * detail).clip(-127, 127)
    planes[..., 7] = (40 * evened).clip(-127, 127)
    return FinderInputs(planes, copy_matches(evened))
