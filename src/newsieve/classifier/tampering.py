"""Whether a picture can be judged for tampering, and if so what the splice finder makes of it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from newsieve.classifier.backend import Backend
from newsieve.features.arrays import Floats
from newsieve.features.picture import Pixels
from newsieve.models.bundle import Bundle
from newsieve.models.ela.request import is_large_enough, pack

LOWEST_QUALITY = 40
_NOTABLE_COPY = 0.01
_PLACES = (
    ("upper left", "top", "upper right"),
    ("left", "middle", "right"),
    ("lower left", "bottom", "lower right"),
)


@dataclass(frozen=True)
class Tampering:
    probability: float
    hottest: float
    """The heat map's highest value."""
    place: str
    copied_share: float

    @property
    def summary(self) -> str:
        if self.copied_share >= _NOTABLE_COPY:
            return f"a region at the {self.place} of the picture looks copied from elsewhere in it"
        return f"a region at the {self.place} of the picture looks pasted in"


def judge_tampering(
    pixels: Pixels, quality: float | None, bundle: Bundle, backend: Backend
) -> Tampering | str:
    """The finding, or why there can be none."""
    if "ela" not in bundle.parts:
        return "this bundle has no network for tampering"
    if not is_large_enough(pixels):
        return "too small to judge for tampering"
    if quality is not None and round(quality) < LOWEST_QUALITY:
        return f"too compressed to judge for tampering (saved at JPEG quality {quality:.0f})"
    found = backend.run("ela", pack([pixels]))
    heat = found["heat"][0]
    probability = float(expit(found["logit"][0]))
    return Tampering(
        probability, float(heat.max()), _hottest_place(heat), float(found["copied"][0])
    )


def _hottest_place(heat: Floats) -> str:
    third = np.arange(len(heat)) * 3 // len(heat)
    ninths = np.bincount((3 * third[:, None] + third).ravel(), heat.ravel() ** 2)
    row, column = divmod(int(ninths.argmax()), 3)
    return _PLACES[row][column]
