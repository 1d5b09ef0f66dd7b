"""What the splice finder is sent: pictures of any shape, end to end."""

from collections.abc import Sequence

import numpy as np

from newsieve.features.picture import Pixels, fit_within
from newsieve.models.network import Tensors

LONGEST_SIDE = 640
SHORTEST_SIDE = 64


def is_large_enough(pixels: Pixels) -> bool:
    """Whether the picture, reduced as `pack` reduces it, leaves the finder enough to compare."""
    shorter, longer = sorted(pixels.shape[:2])
    return bool(shorter * min(1, LONGEST_SIDE / longer) >= SHORTEST_SIDE)


def pack(pictures: Sequence[Pixels]) -> Tensors:
    reduced = [fit_within(pixels, LONGEST_SIDE) for pixels in pictures]
    return {
        "lengths": np.array([pixels.size // 3 for pixels in reduced], np.int32),
        "widths": np.array([pixels.shape[1] for pixels in reduced], np.int32),
        "pixels": np.concatenate([pixels.reshape(-1, 3) for pixels in reduced]),
    }


def pictures_of(request: Tensors) -> list[Pixels]:
    flat = np.split(request["pixels"], np.cumsum(request["lengths"])[:-1])
    return [each.reshape(-1, width, 3) for each, width in zip(flat, request["widths"], strict=True)]
