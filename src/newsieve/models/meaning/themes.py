"""What everyday news is about. On such a theme, two texts are alike by chance far more often."""

from pathlib import Path

import numpy as np

from newsieve.features.arrays import Floats

FILE = "themes.npz"

_NEAREST = 4
_INT8 = 127


class Themes:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / FILE) as stored:
            centres = stored["centres"].astype(np.float32)
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def ordinariness(self, direction: Floats) -> float:
        """A text's mean cosine with the few themes that are nearest to it."""
        cosines = self._centres @ direction
        cosines.partition(-_NEAREST)
        return float(cosines[-_NEAREST:].sum()) / _NEAREST


def save_themes(folder: Path, centres: Floats) -> None:
    scaled = centres / np.abs(centres).max(axis=1, keepdims=True) * _INT8
    np.savez(folder / FILE, centres=np.rint(scaled).astype(np.int8))
