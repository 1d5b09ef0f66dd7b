"""The one picture reader: any ordinary form in, upright 8-bit RGB out."""

import base64
import io
import warnings
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, UnidentifiedImageError

from newsieve.features.arrays import Floats
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import PICTURE_BYTES, PICTURE_PIXELS

Pixels = NDArray[np.uint8]

LONGEST_SIDE = 2048
BLOCK = 8
"""The side of the squares that JPEG compresses one by one."""
# Pillow knows many more, and for some it starts another program.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_TOO_MANY_PIXELS = f"over the limit of {PICTURE_PIXELS // 1_000_000} megapixels"
# The sum of the JPEG standard's luminance table, which libjpeg uses as it is at quality 50.
_STANDARD_TABLE_SUM = 3688

# Our own limit is the lower one, and odd metadata is no reason to write to the terminal.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    """Height by width by RGB, reduced if a side was over `LONGEST_SIDE`."""
    jpeg_quality: float | None
    """The libjpeg quality that is as coarse as the file's own table; None for other formats."""


def picture_bytes(uri: str) -> bytes:
    """The content of a data: URI. Anything else is refused, so no message can name a file."""
    header, _, content = uri.lstrip().partition(",")
    header = header.lower()
    if header.startswith(("http://", "https://")):
        raise InputError("not downloaded")
    if not header.startswith("data:"):
        raise InputError("neither a data: URI nor an http(s) link")
    try:
        data = unquote_to_bytes(content)
        if header.endswith(";base64"):
            # The decoder ignores spare padding, and some senders leave theirs off.
            return base64.urlsafe_b64decode(data + b"==")
    except ValueError as error:
        raise InputError("the data: URI is damaged") from error
    return data


def read_picture(data: bytes) -> Picture:
    """The first frame, turned as its EXIF says, with any transparency laid over white."""
    if len(data) > PICTURE_BYTES:
        raise InputError(f"over the limit of {PICTURE_BYTES // 1_000_000} MB")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > PICTURE_PIXELS:
                raise InputError(_TOO_MANY_PIXELS)
            return Picture(_decode(image, data), _jpeg_quality(image))
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise InputError("not a JPEG, PNG, GIF, WebP, AVIF, BMP or TIFF picture") from error
    except Exception as error:
        # On damaged files Pillow's decoders raise errors of nearly every built-in kind.
        raise InputError("the picture is damaged or cut short") from error


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.BICUBIC))


def fit_within(pixels: Pixels, longest_side: int) -> Pixels:
    """The same picture, made smaller if a side is longer than this."""
    height, width = pixels.shape[:2]
    scale = longest_side / max(height, width)
    if scale >= 1:
        return pixels
    return resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))


def whole_blocks(pixels: Pixels) -> Pixels:
    """Without the few rows and columns past the last whole JPEG block."""
    height, width = pixels.shape[:2]
    return pixels[: height - height % BLOCK, : width - width % BLOCK]


def luminance(pixels: Pixels) -> Floats:
    grey: Floats = pixels.astype(np.float32) @ np.array([0.299, 0.587, 0.114], np.float32)
    return grey


def _decode(image: Image.Image, data: bytes) -> Pixels:
    reduction = -(-max(image.size) // LONGEST_SIDE)
    if reduction > 1:
        # A JPEG is then decoded at a fraction of its size, and never held whole.
        image.draft(None, (max(1, image.width // reduction), max(1, image.height // reduction)))
    elif image.format == "JPEG" and image.mode == "RGB" and _is_upright(image):
        try:
            pixels: Pixels = simplejpeg.decode_jpeg(data)
            return pixels
        except ValueError:
            pass  # Pillow is slower, but it reads odd subsampling and forgives stray bytes.
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    image = image.reduce(-(-max(image.size) // LONGEST_SIDE))
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.asarray(image)


def _is_upright(image: Image.Image) -> bool:
    return bool(image.getexif().get(ExifTags.Base.Orientation, 1) == 1)


def _jpeg_quality(image: Image.Image) -> float | None:
    if not isinstance(image, JpegImagePlugin.JpegImageFile):
        return None
    percent = 100 * sum(image.quantization[min(image.quantization)]) / _STANDARD_TABLE_SUM
    return 100 - percent / 2 if percent <= 100 else 5000 / percent
