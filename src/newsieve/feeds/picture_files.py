"""Puts a picture's bytes into its item, so that nothing downstream has to read a file."""

import base64
import re
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import PICTURE_BYTES

ItemT = TypeVar("ItemT", bound=Item)

_NOT_A_PATH = re.compile(r"\s*(?:data:|https?://)", re.IGNORECASE)
_SIGNATURE = re.compile(
    rb"(?P<jpeg>\xff\xd8\xff)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<avif>....ftypavi[fs])|(?P<bmp>BM....\0\0\0\0)|(?P<tiff>II\*\0|MM\0\*)",
    re.DOTALL,
)


def check_size(size_bytes: int) -> None:
    if size_bytes > PICTURE_BYTES:
        raise InputError(f"over the limit of {PICTURE_BYTES // 1_000_000} MB")


def data_uri(data: bytes) -> str:
    """Refuses all but pictures, or a row naming a private file would send it to the broker."""
    signature = _SIGNATURE.match(data)
    if signature is None:
        raise InputError("not a JPEG, PNG, GIF, WebP, AVIF, BMP or TIFF picture")
    return f"data:image/{signature.lastgroup};base64,{base64.b64encode(data).decode()}"


def without_picture(item: ItemT, reason: str) -> ItemT:
    return item.model_copy(update={"image": None, "image_skipped": reason})


def embed_picture(item: ItemT, folder: Path) -> ItemT:
    """If `image` is a path from `folder`, the item with that picture or the reason it has none."""
    if not item.image or _NOT_A_PATH.match(item.image):
        return item
    name = item.image.strip()
    path = folder / (unquote(name.removeprefix("file://")) if name.startswith("file://") else name)
    try:
        if not path.is_file():
            raise InputError("no such file")
        check_size(path.stat().st_size)
        return item.model_copy(update={"image": data_uri(path.read_bytes())})
    except (InputError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        return without_picture(item, f"{name[:200]}: {cause}")
