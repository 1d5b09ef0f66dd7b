"""Draws where in a picture the splice finder sees a pasted region."""

import hashlib
import io
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from newsieve.classifier.backend import Backend
from newsieve.features.picture import fit_within, picture_bytes, read_picture
from newsieve.models.bundle import Bundle
from newsieve.models.ela.request import is_large_enough, pack
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

_LONGEST_SIDE = 1024
_TINT = (255, 0, 64)
_MOST_OPAQUE = 190


def draw_heat_map(item: Item, bundle: Bundle, backend: Backend) -> bytes | None:
    """A JPEG of the picture in grey, red where it looks pasted; None if it cannot be examined."""
    try:
        pixels = read_picture(picture_bytes(item.image or "")).pixels
    except InputError:
        return None
    if "ela" not in bundle.parts or not is_large_enough(pixels):
        return None
    heat = backend.run("ela", pack([pixels]))["heat"][0]
    drawing = Image.fromarray(fit_within(pixels, _LONGEST_SIDE)).convert("L").convert("RGB")
    opacity = Image.fromarray((heat * _MOST_OPAQUE).astype(np.uint8)).resize(drawing.size)
    drawing.paste(_TINT, mask=opacity)
    jpeg = io.BytesIO()
    drawing.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def save_heat_maps(items: Iterable[Item], folder: Path, bundle: Bundle, backend: Backend) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for item in items:
        if item.image and (drawing := draw_heat_map(item, bundle, backend)):
            (folder / f"{_file_stem(item.id)}.jpg").write_bytes(drawing)


def _file_stem(item_id: str) -> str:
    """The id if it is a safe file name; else its safe part, and a digest that keeps it distinct."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "_", item_id).lstrip(".-")[:100]
    if safe == item_id:
        return safe
    return f"{safe}_{hashlib.sha256(item_id.encode(errors='replace')).hexdigest()[:10]}"
