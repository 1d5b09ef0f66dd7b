"""PDQ: a 256-bit hash of a picture that survives resizing and recompression."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from newsieve.features.arrays import Floats
from newsieve.features.picture import picture_bytes, read_picture
from newsieve.schemas.errors import InputError

_SIDE = 64
_LEAST_QUALITY = 50
# The 16 lowest frequencies, less the constant one.
_COSINES = np.cos(np.pi / (2 * _SIDE) * np.outer(np.arange(1, 17), 2 * np.arange(_SIDE) + 1))


def fingerprint(pixels: NDArray[np.uint8]) -> bytes | None:
    """Which low frequencies lie above their median, in the bit order of other PDQ tools.

    None for a picture so plain that its hash would match other plain pictures.
    """
    luma = np.asarray(Image.fromarray(pixels).convert("L"), np.float32)
    height, width = luma.shape
    small = _shrinking(height) @ luma @ _shrinking(width).T
    steps = sum(np.floor(np.abs(np.diff(small, axis=axis)) * 100 / 255).sum() for axis in (0, 1))
    if steps // 90 < _LEAST_QUALITY:
        return None
    frequencies = (_COSINES @ small @ _COSINES.T).ravel()
    return np.packbits((frequencies > np.median(frequencies))[::-1]).tobytes()


def pdq_of(data_uri: str) -> str:
    """A picture's fingerprint in hex, or an InputError that says why it has none."""
    pdq = fingerprint(read_picture(picture_bytes(data_uri)).pixels)
    if pdq is None:
        raise InputError("the picture is too plain to be told apart from others")
    return pdq.hex()


def _shrinking(length: int) -> Floats:
    """PDQ's two box blurs and its 64 samples along one axis, as one matrix of tent filters."""
    window = -(-length // (2 * _SIDE))
    centres = (2 * np.arange(_SIDE) + 1) * length // (2 * _SIDE) + (1 - window % 2)
    tents = np.maximum(window - np.abs(np.arange(length) - centres[:, None]), 0)
    weights: Floats = (tents / tents.sum(axis=1, keepdims=True)).astype(np.float32)
    return weights
