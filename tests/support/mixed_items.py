"""Invented items that between them reach every network, and a way to compare their verdicts."""

import io

import numpy as np
import pytest

from newsieve.feeds.picture_files import data_uri
from newsieve.schemas import Item

SCORE_TOLERANCE = 0.02


def mixed_items():
    report = "The harbour board met on Tuesday and approved new fees for ferries. "
    return [
        Item(id="satire", text="Area man heroically finishes entire bag of salad before it wilts"),
        Item(id="news", text="Council approves budget for two new libraries"),
        Item(id="claim", text="Says the health care law raised income taxes on every family"),
        Item(id="article", text="Ferry fees to rise in spring", body=report * 40),
        Item(id="picture", text="Flood water covers the station square", image=_picture()),
        Item(id="short", text="Hello"),
    ]


def assert_same_judgement(verdict, expected):
    for field in ("scores", "signals"):
        numbers = dict(getattr(expected, field))
        assert dict(getattr(verdict, field)) == pytest.approx(numbers, abs=SCORE_TOLERANCE)
    for field in ("id", "label", "topic", "skipped", "model"):
        assert getattr(verdict, field) == getattr(expected, field)


def _picture():
    from PIL import Image

    blocks = np.random.default_rng(0).integers(256, size=(12, 16, 3), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(blocks).resize((256, 192)).save(file, "JPEG", quality=85)
    return data_uri(file.getvalue())
