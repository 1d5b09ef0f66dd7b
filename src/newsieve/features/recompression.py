"""Reads from a picture's pixels whether it was once saved as a very coarse JPEG."""

import numpy as np

from newsieve.features.picture import BLOCK, Pixels, luminance, whole_blocks

_QUALITIES = np.arange(3, 50)
# The lowest frequencies, which outlast any resave, with their steps in the standard's table.
_STEPS_AT_QUALITY_50 = {(0, 1): 11, (1, 0): 12, (1, 1): 12, (0, 2): 10, (2, 0): 14}
_STEPS = np.floor(np.outer(5000 // _QUALITIES, [*_STEPS_AT_QUALITY_50.values()]) / 100 + 0.5)
_COSINES = np.cos(np.outer(np.arange(3), np.arange(BLOCK) + 0.5) * np.pi / BLOCK)
_COSINES /= np.linalg.norm(_COSINES, axis=1, keepdims=True)
_BASIS = np.stack([np.outer(_COSINES[u], _COSINES[v]).ravel() for u, v in _STEPS_AT_QUALITY_50])
_BLOCKS_A_SIDE = 24


def coarse_quality(pixels: Pixels) -> int | None:
    """The libjpeg quality, under 50, of an earlier save on the same block grid; else None.

    Such a save leaves each block's coefficients near multiples of its steps, and a later, finer
    save or a change to PNG leaves them there.
    """
    pixels = whole_blocks(pixels)
    rows, columns = pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK
    blocks = pixels.reshape(rows, BLOCK, columns, BLOCK, 3).swapaxes(1, 2)
    sample = blocks[:: max(1, rows // _BLOCKS_A_SIDE), :: max(1, columns // _BLOCKS_A_SIDE)]
    coefficients = luminance(sample).reshape(-1, BLOCK * BLOCK) @ _BASIS.T
    in_steps = np.abs(coefficients.astype(np.float32)) / _STEPS[:, None].astype(np.float32)
    # Zero is a multiple of every step, so coefficients near it say nothing.
    telling = in_steps > 0.5
    nearness = (np.cos(2 * np.pi * in_steps) * telling).sum(axis=(1, 2))
    fit = nearness / (telling.sum(axis=(1, 2)) + 40)
    return int(_QUALITIES[fit.argmax()]) if fit.max() > 0.45 else None
