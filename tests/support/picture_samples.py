"""Pictures drawn for the tests."""

import io

import numpy as np
from PIL import Image

from newsieve.feeds.picture_files import data_uri


def scene(seed=0, width=256, height=192):
    """Detail at every scale, as a photograph has."""
    random = np.random.default_rng(seed)
    pixels = np.full((height, width, 3), 128.0)
    for cell, contrast in ((64, 28), (16, 14), (4, 8), (1, 4)):
        shape = (height // cell + 1, width // cell + 1)
        noise = random.normal(size=(*shape, 1)) + random.normal(size=(*shape, 3)) * cell / 64
        layer = Image.fromarray(np.clip(noise * 30 + 128, 0, 255).astype(np.uint8))
        pixels += (np.asarray(layer.resize((width, height))) - 128.0) * contrast / 30
    return pixels.clip(0, 255).astype(np.uint8)


def with_copy(pixels):
    """A patch of the upper left, pasted over the lower right."""
    forged = pixels.copy()
    forged[121:181, 171:241] = pixels[10:70, 20:90]
    return forged


def encoded(picture, format="JPEG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def jpeg_uri(pixels, quality=90):
    return data_uri(encoded(pixels, quality=quality))
