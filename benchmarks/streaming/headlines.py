"""Distinct real headlines, of which one in twenty is satire."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

HELD_OUT = (
    "satire/dev.jsonl",
    "satire/unseen_outlets.jsonl",
    "misra/dev.jsonl",
    "misra/test.jsonl",
)
TRAINED_ON = ("satire/train.jsonl",)


def mixed_headlines(data: Path, files: Iterable[str]) -> list[str]:
    by_label: dict[str, dict[str, str]] = {"news": {}, "satire": {}}
    for name in files:
        for line in (data / name).read_bytes().splitlines():
            row = json.loads(line)
            by_label[row["label"]][row["text"].lower()] = row["text"]
    news, satire = (list(by_label[label].values()) for label in ("news", "satire"))
    seeded = random.Random(0)
    headlines = news + seeded.sample(satire, len(news) // 19)
    seeded.shuffle(headlines)
    return headlines
