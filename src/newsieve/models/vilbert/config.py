"""The shape of a ViLBERT, and where its pretrained parts come from."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from newsieve.models.bert.config import CONFIG, EncoderConfig
from newsieve.schemas.errors import check_format

FORMAT_VERSION = 1

PairHead = Literal["satire", "false"]
PAIR_HEADS: tuple[PairHead, ...] = ("satire", "false")
RegionKind = Literal["grid", "detector"]


class Size(BaseModel, frozen=True):
    text_model: str
    """A name on the Hugging Face hub, or a folder."""
    blocks: int
    """Rounds of co-attention, a visual layer and a text layer. Earlier text layers run alone."""
    width: int
    """Of the visual stream, its feed-forward layers, co-attention and the poolers."""
    heads: int
    text_feed_forward: int
    """On the text side of co-attention."""
    grid_side: int
    """A picture has this many regions, squared, whether a grid or a detector gives them."""


SIZES = {
    "small": Size(
        text_model="sentence-transformers/all-MiniLM-L6-v2",
        blocks=2,
        width=192,
        heads=4,
        text_feed_forward=192,
        grid_side=3,
    ),
    "paper": Size(
        text_model="google-bert/bert-base-uncased",
        blocks=6,
        width=1024,
        heads=8,
        text_feed_forward=3072,
        grid_side=6,
    ),
}


class RegionConfig(BaseModel, frozen=True):
    kind: RegionKind = "grid"
    backbone: str = "microsoft/resnet-50"
    detector: str = "facebook/detr-resnet-50"


class VilbertConfig(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    size: Size
    text: EncoderConfig
    regions: RegionConfig = RegionConfig()
    region_features: int = 2048
    frozen_text: bool = False
    """The text stream is `size.text_model` unchanged, so its weights are not stored."""

    @classmethod
    def read(cls, folder: Path) -> "VilbertConfig":
        config = cls.model_validate_json((folder / CONFIG).read_bytes())
        check_format(folder, config.format_version, FORMAT_VERSION)
        return config

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
