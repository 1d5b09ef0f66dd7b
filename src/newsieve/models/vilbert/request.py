"""What ViLBERT is sent. Its caller needs no torch, since the network may run in Triton."""

from collections.abc import Sequence

import numpy as np

from newsieve.features.picture import Pixels, resize
from newsieve.features.text import Text
from newsieve.models.network import Tensors

THUMBNAIL_SIDE = 224
_CHARACTERS_READ = 1000


def thumbnail(pixels: Pixels) -> Pixels:
    return resize(pixels, THUMBNAIL_SIDE, THUMBNAIL_SIDE)


def caption(text: Text) -> str:
    """The headline, or failing that the start of the body."""
    return (text.headline or text.body)[:_CHARACTERS_READ]


def pack(captions: Sequence[str], thumbnails: Sequence[Pixels]) -> Tensors:
    encoded = [each.encode() for each in captions]
    return {
        "lengths": np.array([len(each) for each in encoded], np.int32),
        "text": np.frombuffer(b"".join(encoded), np.uint8),
        "pixels": np.stack(thumbnails),
    }


def captions_of(request: Tensors) -> list[str]:
    pieces = np.split(request["text"], np.cumsum(request["lengths"])[:-1])
    return [piece.tobytes().decode() for piece in pieces]
