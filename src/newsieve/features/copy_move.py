"""Finds a region that was copied from elsewhere in the same picture, by its fine texture."""

import numpy as np
from scipy import fft, ndimage

from newsieve.features.arrays import Floats
from newsieve.features.picture import BLOCK

_SHIFTS_TRIED = 6
_SHORTEST_SHIFT = 10


def fine_detail(grey: Floats) -> tuple[Floats, Floats]:
    """As it is, and at even contrast, where a few strong edges cannot outvote a faint texture."""
    detail = grey - _blur(grey)
    return detail, detail / np.sqrt(_blur(detail * detail) + 2)


def copy_matches(detail: Floats) -> Floats:
    """From fine detail at even contrast, three maps with a cell for each whole 8 × 8 block.

    They hold how well the block matches under its best shift, the same under its
    next best, and the first weighted by how far that shift stands out. A copy, and its original,
    match under one shift only; a fence or a line of text matches under several.
    """
    shifts, prominence = _likely_shifts(detail)
    matches = np.stack([_match_under(detail, shift) for shift in shifts])
    *_, runner_up, best = np.sort(matches, axis=0)
    return np.stack([best, runner_up, best * np.log1p(prominence)[matches.argmax(axis=0)] / 2])


def copied_share(matches: Floats) -> float:
    """The share of the picture that closely matches another part of it, under one shift only."""
    best, runner_up, _ = matches
    return float((best > np.maximum(runner_up + 0.3, 0.6)).mean())


def _likely_shifts(detail: Floats) -> tuple[list[tuple[int, int]], Floats]:
    """The highest peaks of the autocorrelation, and their heights in standard deviations."""
    height, width = detail.shape
    power = np.abs(fft.rfft2(detail)) ** 2
    # A flat spectrum keeps the sharp echo of a copy, and drops the broad ones of lines and tiles.
    power /= np.abs(ndimage.uniform_filter(power, 9)) + 1e-3
    echoes = fft.irfft2(power, detail.shape)[: height // 2 + 1]
    echoes[:_SHORTEST_SHIFT, :_SHORTEST_SHIFT] = echoes[:_SHORTEST_SHIFT, -_SHORTEST_SHIFT:] = 0
    echoes[0, width // 2 :] = 0
    # JPEG blocks resemble one another, which raises chance echoes on their grid.
    echoes[::BLOCK, ::BLOCK] /= 2
    echoes /= echoes.std() + 1e-9
    shifts, heights = [], []
    for _ in range(_SHIFTS_TRIED):
        down, across = divmod(int(echoes.argmax()), width)
        shifts.append((down, across))
        heights.append(echoes[down, across])
        echoes[max(down - 2, 0) : down + 3, max(across - 2, 0) : across + 3] = 0
    return shifts, np.array(heights, np.float32)


def _match_under(detail: Floats, shift: tuple[int, int]) -> Floats:
    moved = np.roll(detail, shift, (0, 1))
    energy = _blur(block_sums(detail * detail + moved * moved))
    match = 2 * _blur(block_sums(detail * moved)) / (energy + 4)
    at_other_end = np.roll(match, [-round(step / BLOCK) for step in shift], (0, 1))
    at_either_end: Floats = np.maximum(match, at_other_end)
    return at_either_end


def block_sums(plane: Floats) -> Floats:
    rows = plane.reshape(-1, BLOCK, plane.shape[1]).sum(axis=1)
    sums: Floats = rows.reshape(len(rows), -1, BLOCK) @ np.ones(BLOCK, np.float32)
    return sums


def _blur(plane: Floats) -> Floats:
    padded = np.pad(plane, 1, "edge")
    rows = padded[:-2] + padded[2:] + 2 * padded[1:-1]
    blurred: Floats = (rows[:, :-2] + rows[:, 2:] + 2 * rows[:, 1:-1]) / 16
    return blurred
