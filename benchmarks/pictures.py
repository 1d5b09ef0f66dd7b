"""The splice finder on CASIA's test pictures and on web pictures, and ELA beside Pillow's recipe.

    python benchmarks/pictures.py DATA

Both classes are resaved at the same seeded qualities: as published, the JPEG table gives the label.
"""

import argparse
import io
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageEnhance
from sklearn.metrics import roc_auc_score

from newsieve.classifier import Classifier
from newsieve.features.ela import ELA_QUALITY, error_levels
from newsieve.features.picture import read_picture
from newsieve.feeds.picture_files import data_uri
from newsieve.models.ela.request import pack
from newsieve.schemas import Item
from newsieve.training.evaluation.intervals import estimate
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.pictures.photographs import Photograph, read_photographs

QUALITY_RANGES = ((75, 95), (50, 95))


def resaved(photographs: Sequence[Photograph], lowest: int, highest: int) -> list[bytes]:
    qualities = np.random.default_rng(0).integers(lowest, highest + 1, len(photographs)).tolist()
    files = [io.BytesIO() for _ in photographs]
    for photograph, file, quality in zip(photographs, files, qualities, strict=True):
        Image.fromarray(photograph.pixels()).save(file, "JPEG", quality=quality)
    return [file.getvalue() for file in files]


def auc(photographs: Sequence[Photograph], scores: Sequence[float | None]) -> str:
    tampered = np.array([each.tampered for each in photographs])
    return str(estimate(tampered, np.array(scores, np.float32), {"auc": Ranking.auc})["auc"])


def table_scores(
    train: Sequence[Photograph], train_files: Sequence[bytes], files: Sequence[bytes]
) -> list[float]:
    """The share of tampered pictures among the training ones with the same JPEG table."""
    labels: defaultdict[float | None, Counter[bool]] = defaultdict(Counter)
    for photograph, file in zip(train, train_files, strict=True):
        labels[read_picture(file).jpeg_quality][photograph.tampered] += 1
    counts = [labels[read_picture(file).jpeg_quality] for file in files]
    return [(count[True] + 1) / (count.total() + 2) for count in counts]


def pixel_auc(classifier: Classifier, test: Sequence[Photograph], files: Sequence[bytes]) -> float:
    """The mean over the pictures that have a mask."""
    each = []
    for photograph, file in zip(test, files, strict=True):
        if mask := photograph.mask():
            heat = classifier.backend.run("ela", pack([read_picture(file).pixels]))["heat"][0]
            spread = np.asarray(Image.fromarray(heat).resize(mask.size, Image.Resampling.BILINEAR))
            each.append(roc_auc_score(np.asarray(mask).ravel() > 127, spread.ravel()))
    return float(np.mean(each))


def tampered_scores(classifier: Classifier, files: Sequence[bytes]) -> list[float | None]:
    verdicts = classifier.classify(Item(image=data_uri(file)) for file in files)
    return [verdict.scores.tampered for verdict in verdicts]


def on_casia(classifier: Classifier, data: Path) -> None:
    train, test = (read_photographs(data / f"casia1/{name}.jsonl") for name in ("train", "test"))
    versions = {"as published": [[it.path.read_bytes() for it in each] for each in (train, test)]}
    for lowest, highest in QUALITY_RANGES:
        name = f"resaved at {lowest} to {highest}"
        versions[name] = [resaved(each, lowest, highest) for each in (train, test)]
    for name, (train_files, files) in versions.items():
        scores = tampered_scores(classifier, files)
        above = np.array(scores, np.float32) > classifier.bundle.manifest.tampered_threshold
        print(
            f"{name}: AUC {auc(test, scores)}, pixel AUC {pixel_auc(classifier, test, files):.1%}, "
            f"forgeries flagged {above[[it.tampered for it in test]].mean():.0%}; "
            f"the JPEG table alone, AUC {auc(test, table_scores(train, train_files, files))}"
        )


def on_the_web(classifier: Classifier, data: Path) -> None:
    tweeted = [it for it in read_photographs(data / "pairs/test.jsonl") if it.label == "true"]
    genuine = read_photographs(data / "fakeddit/test.jsonl") + tweeted
    scores = np.array(tampered_scores(classifier, [it.path.read_bytes() for it in genuine]), float)
    flagged = (scores > classifier.bundle.manifest.tampered_threshold).sum()
    print(f"untouched web pictures: {flagged} of {len(genuine)} flagged, ", end="")
    print(f"{np.isnan(scores).sum()} not judged")


def usual_recipe(file: bytes) -> None:
    original = Image.open(io.BytesIO(file)).convert("RGB")
    original.save(again := io.BytesIO(), "JPEG", quality=ELA_QUALITY)
    levels = ImageChops.difference(original, Image.open(again))
    peak = max(highest for _, highest in levels.getextrema())
    ImageEnhance.Brightness(levels).enhance(255 / max(peak, 1))


def our_recipe(file: bytes) -> None:
    levels = error_levels(read_picture(file).pixels)
    levels *= np.uint8(255 // max(levels.max(), 1))


def per_cpu_second(work: Callable[[bytes], None], files: Sequence[bytes]) -> float:
    started = time.process_time()
    for file in files:
        work(file)
    return len(files) / (time.process_time() - started)


def ela_speed(data: Path) -> None:
    """From a file's bytes to its brightened error levels. The two take turns."""
    for name in ("casia1/train", "pairs/train"):
        files = [it.path.read_bytes() for it in read_photographs(data / f"{name}.jsonl")]
        rounds = [[per_cpu_second(it, files) for it in (our_recipe, usual_recipe)] for _ in "123"]
        ours, usual = np.median(rounds, axis=0)
        print(f"ELA on {name}: {ours:,.0f} a CPU-second, Pillow {usual:,.0f}: {ours / usual:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    classifier = Classifier.load()
    on_casia(classifier, data)
    on_the_web(classifier, data)
    ela_speed(data)


if __name__ == "__main__":
    main()
