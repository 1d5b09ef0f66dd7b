"""Items as the arrays that models of text with pictures train on."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from newsieve.features.arrays import Indices, Mask
from newsieve.features.picture import picture_bytes, read_picture
from newsieve.features.text import prepare
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.pretrained import save_tokenizer
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.ela.published import level_thumbnail
from newsieve.models.vilbert.regions import RegionExtractor, Regions
from newsieve.models.vilbert.request import caption, thumbnail
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.training.pictures.settings import PairSettings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pairs:
    """Rows of text. A picture that many rows share is held once."""

    texts: Tokens
    pictures: Indices
    """Each row's place in the two tables below."""
    region_table: Regions
    level_table: Tensor

    def __len__(self) -> int:
        return len(self.pictures)

    def take(self, rows: Indices) -> "Pairs":
        return replace(self, texts=self.texts.take(rows), pictures=self.pictures[rows])

    @property
    def regions(self) -> Regions:
        return Regions(*(table[self.pictures].float() for table in self.region_table))

    @property
    def levels(self) -> Tensor:
        return self.level_table[self.pictures].permute(0, 3, 1, 2) / 255


def prepare_pairs(
    items: Sequence[Item], text: EncoderConfig, settings: PairSettings
) -> tuple[Pairs, Mask]:
    """The items that have a readable picture, and which those are."""
    extract = RegionExtractor(settings.region_config, settings.shape.grid_side, settings.device)
    places: dict[str | None, int] = {}
    regions, levels = [], []
    for done, uri in enumerate(dict.fromkeys(item.image for item in items if item.image), 1):
        try:
            pixels = read_picture(picture_bytes(uri)).pixels
        except InputError:
            continue
        places[uri] = len(places)
        regions.append([each.half() for each in extract(thumbnail(pixels)[None])])
        levels.append(level_thumbnail(pixels))
        if done % 250 == 0:
            logger.info("regions of %d pictures found", done)
    usable = np.array([item.image in places for item in items], np.bool_)
    if not usable.any():
        raise InputError("no row has a readable picture. Give its path in a column named image.")
    if not usable.all():
        logger.warning("%d of %d rows have no readable picture", (~usable).sum(), len(usable))
    kept = [item for item in items if item.image in places]
    pairs = Pairs(
        texts=tokenize(kept, settings.shape.text_model, text.max_tokens),
        pictures=np.array([places[item.image] for item in kept]),
        region_table=Regions(*map(torch.cat, zip(*regions, strict=True))),
        level_table=torch.from_numpy(np.stack(levels)).to(settings.device),
    )
    return pairs, usable


def tokenize(items: Sequence[Item], text_model: str, max_tokens: int) -> Tokens:
    with tempfile.TemporaryDirectory() as folder:
        save_tokenizer(text_model, Path(folder))
        tokenizer = Tokenizer(Path(folder) / TOKENIZER, max_tokens)
    return tokenizer.encode(caption(prepare(item.text, item.body)) for item in items)
