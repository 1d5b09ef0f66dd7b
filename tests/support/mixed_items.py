"""Invented items that between them reach every network, and a way to compare their verdicts."""

import pytest

from newsieve.schemas import Item
from support.picture_samples import jpeg_uri, scene

SCORE_TOLERANCE = 0.02


def mixed_items():
    report = "The harbour board met on Tuesday and approved new fees for ferries. "
    return [
        Item(id="satire", text="Area man heroically finishes entire bag of salad before it wilts"),
        Item(id="news", text="Council approves budget for two new libraries"),
        Item(id="claim", text="Says the health care law raised income taxes on every family"),
        Item(id="article", text="Ferry fees to rise in spring", body=report * 40),
        Item(id="picture", text="Flood water covers the station square", image=jpeg_uri(scene())),
        Item(id="short", text="Hello"),
    ]


def assert_same_judgement(verdict, expected):
    for field in ("scores", "signals"):
        numbers = dict(getattr(expected, field))
        assert dict(getattr(verdict, field)) == pytest.approx(numbers, abs=SCORE_TOLERANCE)
    for field in ("id", "label", "topic", "skipped", "model"):
        assert getattr(verdict, field) == getattr(expected, field)
