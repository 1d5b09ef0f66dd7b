"""Checks the model against ViLBERT's equations, worked straight from the published keys."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch.nn import functional

from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.vilbert.checkpoint import load_published
from newsieve.models.vilbert.config import SIZES, Size, VilbertConfig
from newsieve.models.vilbert.model import Vilbert
from newsieve.models.vilbert.regions import Regions
from newsieve.schemas.errors import SettingsError

TEXT, PICTURE = 12, 16
CONFIG = VilbertConfig(
    size=Size(text_model="", blocks=2, width=PICTURE, heads=4, text_feed_forward=20, grid_side=2),
    text=EncoderConfig(vocabulary=30, width=TEXT, layers=3, heads=3, feed_forward=20, max_tokens=8),
    region_features=10,
)


class Published:
    """Draws each weight when the equations first name it."""

    def __init__(self):
        self.weights = {}

    def weight(self, key, *shape):
        return self.weights.setdefault(f"bert.{key}", torch.randn(shape) / 3)

    def linear(self, key, x, width):
        matrix = self.weight(f"{key}.weight", width, x.shape[-1])
        return x @ matrix.T + self.weight(f"{key}.bias", width)

    def norm(self, key, x):
        scale, shift = (self.weight(f"{key}.{kind}", x.shape[-1]) for kind in ("weight", "bias"))
        return functional.layer_norm(x, scale.shape, scale, shift, 1e-12)

    def qkv(self, pattern, x, width):
        return [self.linear(pattern.format(part), x, width) for part in ("query", "key", "value")]

    def merge(self, pattern, update, x):
        dense = self.linear(pattern.format("dense"), update, x.shape[-1])
        return self.norm(pattern.format("LayerNorm"), x + dense)

    def feed_forward(self, prefix, x):
        inner = self.linear(
            f"{prefix}intermediate.dense", x, 20 if x.shape[-1] == TEXT else PICTURE
        )
        return self.merge(f"{prefix}output.{{}}", functional.gelu(inner), x)

    def layer(self, key, x, heads):
        attended = attention(*self.qkv(f"{key}.attention.self.{{}}", x, x.shape[-1]), heads)
        return self.feed_forward(f"{key}.", self.merge(f"{key}.attention.output.{{}}", attended, x))

    def co_attention(self, key, text, picture):
        query1, key1, value1 = self.qkv(f"{key}.biattention.{{}}1", picture, PICTURE)
        query2, key2, value2 = self.qkv(f"{key}.biattention.{{}}2", text, PICTURE)
        picture = self.merge(f"{key}.biOutput.{{}}1", attention(query1, key2, value2, 4), picture)
        text = self.merge(f"{key}.biOutput.{{}}2", attention(query2, key1, value1, 4), text)
        return self.feed_forward(f"{key}.t_", text), self.feed_forward(f"{key}.v_", picture)

    def pooled(self, ids, features, boxes):
        text = self.weight("embeddings.word_embeddings.weight", 30, TEXT)[ids]
        text = text + self.weight("embeddings.position_embeddings.weight", 512, TEXT)[: len(ids)]
        text = text + self.weight("embeddings.token_type_embeddings.weight", 2, TEXT)[0]
        text = self.layer("encoder.layer.0", self.norm("embeddings.LayerNorm", text), 3)
        picture = self.linear("v_embeddings.image_embeddings", features, PICTURE)
        picture = picture + self.linear("v_embeddings.image_location_embeddings", boxes, PICTURE)
        picture = self.norm("v_embeddings.LayerNorm", picture)
        for block in range(2):
            text, picture = self.co_attention(f"encoder.c_layer.{block}", text, picture)
            picture = self.layer(f"encoder.v_layer.{block}", picture, 4)
            text = self.layer(f"encoder.layer.{block + 1}", text, 3)
        text_pooled = self.linear("t_pooler.dense", text[0], PICTURE).relu()
        return text_pooled * self.linear("v_pooler.dense", picture[0], PICTURE).relu()


def attention(queries, keys, values, heads):
    by_head = zip(*(each.chunk(heads, dim=1) for each in (queries, keys, values)), strict=True)
    return torch.hstack([(q @ k.T / q.shape[1] ** 0.5).softmax(1) @ v for q, k, v in by_head])


def save_as_mmf(weights, file):
    torch.save({"model": {f"model.{key}": each for key, each in weights.items()}, "epoch": 3}, file)


@pytest.fixture
def case():
    torch.manual_seed(0)
    texts = [[1, 5, 2], [1, 7, 8, 9, 4, 2]]
    regions = Regions(torch.randn(2, 5, 10), torch.rand(2, 5, 5))
    published = Published()
    pooled = [published.pooled(*pair) for pair in zip(texts, *regions, strict=True)]
    tokens = Tokens(np.concatenate(texts), np.array([3, 6]))
    return published.weights, tokens, regions, torch.stack(pooled)


@pytest.mark.parametrize(("name", "save"), [("a.safetensors", save_file), ("a.pth", save_as_mmf)])
def test_a_published_checkpoint_gives_the_published_answer(tmp_path, case, name, save):
    weights, tokens, regions, pooled = case
    save(weights, tmp_path / name)
    model = Vilbert(CONFIG).eval()
    load_published(model, tmp_path / name)
    torch.testing.assert_close(model(tokens, regions), model.classifier(pooled)[:, 0])


def test_a_wrong_file_is_refused_with_the_cause(tmp_path, case):
    save_file(case[0], tmp_path / "whole.safetensors")
    save_file({"other": torch.zeros(1)}, tmp_path / "other.safetensors")
    (tmp_path / "text.bin").write_text("not weights")
    model = Vilbert(CONFIG.model_copy(update={"region_features": 11}))
    for name, cause in {
        "whole.safetensors": "image_embeddings.weight does not fit",
        "other.safetensors": "has no bert.embeddings",
        "text.bin": "not a safetensors or torch file",
    }.items():
        with pytest.raises(SettingsError, match=cause):
            load_published(model, tmp_path / name)


def test_the_paper_size_has_the_published_shapes():
    base = EncoderConfig(vocabulary=30522, width=768, layers=12, heads=12, feed_forward=3072)
    with torch.device("meta"):
        model = Vilbert(VilbertConfig(size=SIZES["paper"], text=base))
    assert len(model.picture_layers) == len(model.co_attention) == 6
    assert model.regions.features.weight.shape == (1024, 2048)
    assert model.picture_layers[0].up.weight.shape == (1024, 1024)
    text_side = model.co_attention[0].text
    assert (text_side.qkv.weight.shape, text_side.heads) == ((3 * 1024, 768), 8)
    assert model.text_pooler.weight.shape == (1024, 768)
