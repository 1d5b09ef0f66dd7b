"""Rebuilds the picture parts that ship: `ela` for both bundles, and `vilbert` for `full`."""

from pathlib import Path
from typing import NamedTuple

import torch

from newsieve.feeds.reader import Reader
from newsieve.feeds.settings import ReadSettings
from newsieve.models.ela.export import export
from newsieve.models.network import Device
from newsieve.training.labels import find_task
from newsieve.training.pictures.finder_calibration import calibrate
from newsieve.training.pictures.finder_training import train_finder
from newsieve.training.pictures.photographs import Photograph, hold_out, read_photographs
from newsieve.training.pictures.settings import PairSettings
from newsieve.training.pictures.vilbert_part import train_vilbert

FINDER_STEPS = 10_000
PICTURES_PER_STEP = 8


class FinderData(NamedTuple):
    training: list[Photograph]
    held_out: list[Photograph]
    genuine_web: list[Photograph]
    """Never trained on."""


def finder_data(data: Path) -> FinderData:
    casia, held_out = hold_out(read_photographs(data / "casia1/train.jsonl"), 0.25)
    # Fakeddit's false connections are untouched pictures under a misleading title.
    reddit, reddit_held_out = hold_out(read_photographs(data / "fakeddit/train.jsonl"), 0.4)
    tweeted = [
        each for each in read_photographs(data / "pairs/train.jsonl") if each.label == "true"
    ]
    return FinderData(casia + reddit, held_out, reddit_held_out + tweeted)


def build_splice_finder(data: Path, part: Path) -> float:
    """Returns the manifest's `tampered_threshold`."""
    photographs = finder_data(data)
    finder = train_finder(photographs.training, FINDER_STEPS, PICTURES_PER_STEP, _device())
    threshold = calibrate(finder, photographs.held_out, photographs.genuine_web)
    export(finder, part)
    return round(threshold, 4)


def build_vilbert(data: Path, part: Path) -> None:
    posts = list(Reader(ReadSettings(pictures=True)).labelled([data / "fakeddit/train.jsonl"]))
    task = find_task([post.label for post in posts])
    settings = PairSettings(device=_device(), frozen_text=True)
    rows = [posts[row] for row in task.rows]
    train_vilbert(rows, task.positive, [], "false", part, settings)


def _device() -> Device:
    return "cuda" if torch.cuda.is_available() else "cpu"
