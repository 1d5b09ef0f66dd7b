"""Photographs with what is known of their history, as the splice finder's data sets give them."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, JpegImagePlugin

from newsieve.features.picture import Pixels, read_picture


@dataclass(frozen=True)
class JpegSettings:
    tables: tuple[tuple[int, ...], ...]
    subsampling: int

    def resave(self, image: Image.Image) -> Image.Image:
        saved = io.BytesIO()
        image.save(saved, "JPEG", qtables=list(self.tables), subsampling=self.subsampling)
        return Image.open(saved).convert("RGB")


@dataclass(frozen=True)
class Photograph:
    path: Path
    label: str
    group: str
    mask_path: Path | None

    @property
    def tampered(self) -> bool:
        return self.label == "tampered"

    def pixels(self) -> Pixels:
        return read_picture(self.path.read_bytes()).pixels

    def mask(self) -> Image.Image | None:
        """White where the picture was pasted into."""
        return Image.open(self.mask_path).convert("L") if self.mask_path else None

    def jpeg_settings(self) -> JpegSettings:
        with JpegImagePlugin.JpegImageFile(self.path) as image:
            tables = tuple(tuple(table) for table in image.quantization.values())
            return JpegSettings(tables, JpegImagePlugin.get_sampling(image))


def read_photographs(file: Path) -> list[Photograph]:
    """Each distinct picture of a JSON Lines file. An item has no `mask`, so this is no reader."""
    rows = {row["image"]: row for row in map(json.loads, file.read_bytes().splitlines())}
    return [
        Photograph(
            path=file.parent / image,
            label=row["label"],
            group=row.get("group", image),
            mask_path=file.parent / row["mask"] if "mask" in row else None,
        )
        for image, row in rows.items()
    ]


def hold_out(
    photographs: list[Photograph], share: float
) -> tuple[list[Photograph], list[Photograph]]:
    """The rest, and about this share of the groups."""
    groups = sorted({photograph.group for photograph in photographs})
    held = set(np.random.default_rng(0).permutation(groups)[: round(share * len(groups))])
    return (
        [photograph for photograph in photographs if photograph.group not in held],
        [photograph for photograph in photographs if photograph.group in held],
    )
