"""Random outlines for pasted regions, like those that a selection tool leaves."""

import numpy as np
from PIL import Image, ImageDraw

_OVERSAMPLING = 2


def random_outline(random: np.random.Generator, width: int, height: int) -> Image.Image:
    """A mask of this size: a rectangle, ellipse, polygon or freehand shape, antialiased or not."""
    canvas = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING))
    pen = ImageDraw.Draw(canvas)
    kind = random.choice(["rectangle", "ellipse", "polygon", "freehand"], p=[0.15, 0.2, 0.25, 0.4])
    if kind == "rectangle":
        pen.rectangle((0, 0, *canvas.size), 255)
    elif kind == "ellipse":
        pen.ellipse((0, 0, *canvas.size), 255)
    else:
        corners = _polygon(random) if kind == "polygon" else _freehand(random)
        corners -= corners.min(axis=0)
        pen.polygon((corners / corners.max(axis=0) * canvas.size).ravel().tolist(), 255)
    if random.random() < 0.3:
        return canvas.resize((width, height), Image.Resampling.NEAREST)
    return canvas.reduce(_OVERSAMPLING)


def _polygon(random: np.random.Generator) -> np.ndarray:
    count = random.integers(3, 12)
    angles = (np.arange(count) + random.uniform(0, 0.6, count)) / count + random.random()
    return _around_centre(angles, random.uniform(0.4, 1, count))


def _freehand(random: np.random.Generator) -> np.ndarray:
    angles = np.linspace(0, 1, 96, endpoint=False)
    harmonics = np.arange(2, 16)[:, None]
    waves = np.cos(2 * np.pi * (harmonics * angles + random.random(harmonics.shape)))
    wobble = (waves * random.normal(0, 0.45, harmonics.shape) / harmonics).sum(axis=0)
    return _around_centre(angles, np.exp(wobble))


def _around_centre(turns: np.ndarray, radii: np.ndarray) -> np.ndarray:
    return np.column_stack([radii * np.cos(2 * np.pi * turns), radii * np.sin(2 * np.pi * turns)])
