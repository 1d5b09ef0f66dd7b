"""The models of the published comparison. Each turns a batch of `Pairs` into logits."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from newsieve.models.bert.encoder import Encoder
from newsieve.models.ela.published import published_classifier
from newsieve.models.vilbert.checkpoint import load_published
from newsieve.models.vilbert.config import VilbertConfig
from newsieve.models.vilbert.model import TextStream, Vilbert, self_attend
from newsieve.models.vilbert.regions import Regions
from newsieve.models.vilbert.streams import Padded
from newsieve.training.pictures.pairs import Pairs
from newsieve.training.pictures.settings import PairSettings

FEATURE_DROPOUT = 0.5
_WIDTH = 256


class _TextVector(nn.Module):
    def __init__(self, pretrained: Encoder) -> None:
        super().__init__()
        self.text = TextStream(pretrained.config)
        self.text.start_from(pretrained)
        self.project = nn.Sequential(
            nn.Linear(pretrained.config.width, _WIDTH), nn.LayerNorm(_WIDTH)
        )

    def forward(self, pairs: Pairs) -> Tensor:
        stream = Padded.of_text(pairs.texts, self.text.embeddings)
        for layer in self.text.layers:
            stream = self_attend(layer, stream)
        vector: Tensor = self.project(stream.first())
        return vector


class _PictureVector(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(features, _WIDTH), nn.LayerNorm(_WIDTH))

    def forward(self, pairs: Pairs) -> Tensor:
        vector: Tensor = self.project(_with_dropout(pairs, self.training).features[:, 0])
        return vector


class SimpleFusion(nn.Module):
    """A small classifier over one vector, or over two that are averaged or set side by side."""

    def __init__(self, *vectors: nn.Module, fuse: Callable[[list[Tensor]], Tensor]) -> None:
        super().__init__()
        self.vectors = nn.ModuleList(vectors)
        self._fuse = fuse
        fused_width = fuse([torch.zeros(1, _WIDTH)] * len(vectors)).shape[1]
        self.classifier = nn.Sequential(
            nn.Linear(fused_width, _WIDTH), nn.GELU(), nn.Dropout(0.1), nn.Linear(_WIDTH, 1)
        )

    def forward(self, pairs: Pairs) -> Tensor:
        logits: Tensor = self.classifier(self._fuse([vector(pairs) for vector in self.vectors]))
        return logits[:, 0]


class ElaContender(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.classifier = published_classifier()

    def forward(self, pairs: Pairs) -> Tensor:
        logits: Tensor = self.classifier(pairs.levels)
        return logits[:, 0]


class VilbertContender(nn.Module):
    def __init__(self, pretrained: Encoder, features: int, settings: PairSettings) -> None:
        super().__init__()
        config = VilbertConfig(
            size=settings.shape,
            text=pretrained.config,
            regions=settings.region_config,
            region_features=features,
            frozen_text=settings.frozen_text,
        )
        self.vilbert = Vilbert(config)
        if settings.checkpoint:
            load_published(self.vilbert, settings.checkpoint)
        else:
            self.vilbert.text.start_from(pretrained)
        self.vilbert.text.layers.requires_grad_(not settings.frozen_text)

    def forward(self, pairs: Pairs) -> Tensor:
        logits: Tensor = self.vilbert(pairs.texts, _with_dropout(pairs, self.training))
        return logits


def contenders(
    pretrained: Encoder, pairs: Pairs, settings: PairSettings
) -> dict[str, Callable[[], nn.Module]]:
    """What makes each model afresh, by its name in the table."""
    features = pairs.region_table.features.shape[-1]

    def both() -> tuple[nn.Module, nn.Module]:
        return _TextVector(pretrained), _PictureVector(features)

    return {
        "picture only": lambda: SimpleFusion(_PictureVector(features), fuse=_average),
        "text only": lambda: SimpleFusion(_TextVector(pretrained), fuse=_average),
        "average fusion": lambda: SimpleFusion(*both(), fuse=_average),
        "concatenation": lambda: SimpleFusion(*both(), fuse=torch.hstack),
        "ELA network": ElaContender,
        "ViLBERT": lambda: VilbertContender(pretrained, features, settings),
    }


def _average(vectors: list[Tensor]) -> Tensor:
    return torch.stack(vectors).mean(dim=0)


def _with_dropout(pairs: Pairs, training: bool) -> Regions:
    """With 2,048 features and few pictures, a model would learn each picture by heart."""
    features, boxes = pairs.regions
    kept = nn.functional.dropout(torch.ones_like(features[:, :1]), FEATURE_DROPOUT, training)
    return Regions(features * kept, boxes)
