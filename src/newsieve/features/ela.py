"""Error level analysis: how far each pixel moves when its picture is saved as JPEG once more."""

import numpy as np
import simplejpeg

from newsieve.features.picture import Pixels

ELA_QUALITY = 90


def resave(pixels: Pixels, quality: int, subsampling: str = "420") -> Pixels:
    jpeg = simplejpeg.encode_jpeg(
        np.ascontiguousarray(pixels), quality, colorsubsampling=subsampling
    )
    resaved: Pixels = simplejpeg.decode_jpeg(jpeg)
    return resaved


def error_levels(pixels: Pixels) -> Pixels:
    """The absolute difference, in each colour, between a picture and its resave at quality 90."""
    resaved = resave(pixels, ELA_QUALITY)
    levels = np.maximum(pixels, resaved)
    levels -= np.minimum(pixels, resaved, out=resaved)
    return levels
