"""The one torch definition of ViLBERT."""

from typing import TypeVar, cast

from torch import Tensor, nn

from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.encoder import Embeddings, Encoder, Layer
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.vilbert.config import VilbertConfig
from newsieve.models.vilbert.regions import Regions
from newsieve.models.vilbert.streams import Padded, Stream

StreamT = TypeVar("StreamT", bound=Stream)


def self_attend(layer: nn.Module, stream: StreamT) -> StreamT:
    layer = cast(Layer, layer)
    qkv = layer.qkv(stream.tokens)
    return stream.attend(layer, qkv, stream, qkv)


class TextStream(nn.Module):
    """BERT without its classifiers. Its word table stays fixed: few pairs could improve it."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.embeddings = Embeddings(config).requires_grad_(False)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))

    def start_from(self, pretrained: Encoder) -> None:
        self.embeddings.load_state_dict(pretrained.embeddings.state_dict())
        self.layers.load_state_dict(pretrained.layers.state_dict())


class RegionEmbeddings(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.features = nn.Linear(features, width)
        self.boxes = nn.Linear(5, width)
        self.norm = nn.LayerNorm(width, 1e-12)
        nn.init.normal_(self.boxes.weight, std=0.02)
        nn.init.zeros_(self.boxes.bias)

    def forward(self, regions: Regions) -> Tensor:
        tokens: Tensor = self.norm(self.features(regions.features) + self.boxes(regions.boxes))
        return tokens


class CoAttention(nn.Module):
    """A layer for each stream, in which its queries meet the other stream's keys and values."""

    def __init__(self, text: EncoderConfig, picture: EncoderConfig) -> None:
        super().__init__()
        self.picture = Layer(picture)
        self.text = Layer(text)
        self.text.heads = picture.heads
        self.text.qkv = nn.Linear(text.width, 3 * picture.width)
        self.text.mix = nn.Linear(picture.width, text.width)

    def forward(self, text: StreamT, picture: StreamT) -> tuple[StreamT, StreamT]:
        text_qkv, picture_qkv = self.text.qkv(text.tokens), self.picture.qkv(picture.tokens)
        return (
            text.attend(self.text, text_qkv, picture, picture_qkv),
            picture.attend(self.picture, picture_qkv, text, text_qkv),
        )


class Vilbert(nn.Module):
    def __init__(self, config: VilbertConfig) -> None:
        super().__init__()
        self.config = config
        size = config.size
        picture = config.text.model_copy(
            update={"width": size.width, "heads": size.heads, "feed_forward": size.width}
        )
        joint_text = config.text.model_copy(update={"feed_forward": size.text_feed_forward})
        self.text = TextStream(config.text)
        self.regions = RegionEmbeddings(config.region_features, size.width)
        self.picture_layers = nn.ModuleList(Layer(picture) for _ in range(size.blocks))
        self.co_attention = nn.ModuleList(
            CoAttention(joint_text, picture) for _ in range(size.blocks)
        )
        self.text_pooler = nn.Linear(config.text.width, size.width)
        self.picture_pooler = nn.Linear(size.width, size.width)
        self.classifier = nn.Sequential(nn.Dropout(0.1), nn.Linear(size.width, 1))
        # Near 1 a product is nearly a sum, so each stream learns before the other has.
        nn.init.ones_(self.text_pooler.bias)
        nn.init.ones_(self.picture_pooler.bias)

    def forward(self, texts: Tokens, regions: Regions) -> Tensor:
        """One logit for each pair."""
        return self.join(Padded.of_text(texts, self.text.embeddings), Padded(self.regions(regions)))

    def join(self, text: StreamT, picture: StreamT) -> Tensor:
        """All that follows the embeddings."""
        alone = len(self.text.layers) - len(self.co_attention)
        for index, text_layer in enumerate(self.text.layers):
            if index >= alone:
                text, picture = self.co_attention[index - alone](text, picture)
                picture = self_attend(self.picture_layers[index - alone], picture)
            text = self_attend(text_layer, text)
        pooled = self.text_pooler(text.first()).relu() * self.picture_pooler(picture.first()).relu()
        logits: Tensor = self.classifier(pooled)[:, 0]
        return logits
