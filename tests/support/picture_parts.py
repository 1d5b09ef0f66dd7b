"""Tiny stand-ins for the pretrained models, so that ViLBERT trains in tests with no network."""

import numpy as np
import torch
import transformers

from newsieve.feeds.picture_files import data_uri
from newsieve.models.vilbert.config import RegionConfig, Size
from newsieve.schemas import LabelledItem
from newsieve.training.pictures.settings import PairSettings
from support.picture_samples import encoded

COLOURS = {"red": (220, 30, 30), "green": (30, 200, 60), "blue": (40, 60, 230)}
PHRASES = ("a {} square", "look at this {} thing", "the box in the picture is {}")


def tiny_settings(folder, **changes):
    """Writes a BERT and a ResNet with random weights into the folder, and names them."""
    torch.manual_seed(0)
    words = sorted({*COLOURS, *" ".join(PHRASES).split()} - {"{}"})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer({word: id for id, word in enumerate(vocabulary)})
    tokenizer.save_pretrained(folder / "bert")
    bert = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.15,
    )
    transformers.BertModel(bert).save_pretrained(folder / "bert")
    resnet = transformers.ResNetConfig(
        embedding_size=4, hidden_sizes=[8, 16, 64], depths=[1, 1, 1], layer_type="basic"
    )
    transformers.ResNetModel(resnet).save_pretrained(folder / "resnet")
    size = Size(
        text_model=str(folder / "bert"),
        blocks=1,
        width=48,
        heads=3,
        text_feed_forward=16,
        grid_side=2,
    )
    return PairSettings(size, RegionConfig(backbone=str(folder / "resnet")), **changes)


def agreement_rows(count, seed=0):
    """A coloured square and a caption. `false` if the caption names another colour."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        shown, other = random.permutation(list(COLOURS))[:2]
        agrees = number % 2 == 0
        pixels = np.full((32, 32, 3), random.integers(100, 156), np.uint8)
        top, left = random.integers(12, size=2)
        pixels[top : top + 20, left : left + 20] = COLOURS[shown] + random.integers(-20, 20, 3)
        rows.append(
            LabelledItem(
                text=random.choice(PHRASES).format(shown if agrees else other),
                image=data_uri(encoded(pixels, "PNG")),
                label="true" if agrees else "false",
            )
        )
    return rows


def is_false(rows):
    return np.array([row.label == "false" for row in rows])
