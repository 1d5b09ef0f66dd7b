"""The inline signals of a picture, which need no network."""

from dataclasses import dataclass

from newsieve.features.ela import error_levels
from newsieve.features.picture import Picture
from newsieve.features.recompression import coarse_quality


@dataclass(frozen=True)
class PictureMeasures:
    mean_error: float
    peak_error: float
    quality: float | None
    """The lowest JPEG quality that the picture is known to have been saved at."""


def measure(picture: Picture) -> PictureMeasures:
    levels = error_levels(picture.pixels)
    known = [each for each in (picture.jpeg_quality, coarse_quality(picture.pixels)) if each]
    return PictureMeasures(float(levels.mean()), float(levels.max()), min(known, default=None))
