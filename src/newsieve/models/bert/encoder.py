"""The one torch definition of the encoder, for training, for the GPU and for ONNX export."""

from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from newsieve.models.bert.config import EncoderConfig
from newsieve.models.manifest import HEADS

CLASSIFIER_WIDTH = 128


class Layout(Protocol):
    """How a batch's tokens are arranged: all that depends on where each text starts and ends."""

    def attend(self, qkv: Tensor, heads: int, bias: Tensor | None) -> Tensor:
        """Self-attention within each text, from queries, keys and values side by side.

        `bias` is added to the scores. It is [heads, query's place, key's place], and depends only
        on the difference of the two.
        """

    def first(self, tokens: Tensor) -> Tensor:
        """Each text's first token."""

    def mean(self, tokens: Tensor) -> Tensor:
        """The mean of each text's tokens."""


class Embeddings(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(config.vocabulary, config.width)
        self.positions = nn.Embedding(config.max_tokens, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_epsilon)

    def forward(self, ids: Tensor, positions: Tensor) -> Tensor:
        tokens: Tensor = self.norm(self.words(ids) + self.positions(positions))
        return tokens


class Layer(nn.Module):
    """A transformer layer. With `first_only` it returns each text's first token alone."""

    def __init__(self, config: EncoderConfig, first_only: bool = False) -> None:
        super().__init__()
        self.heads = config.heads
        self.first_only = first_only
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.mix = nn.Linear(config.width, config.width)
        self.mix_norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)
        self.down_norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.dropout = nn.Dropout(0.1)

    def forward(self, tokens: Tensor, layout: Layout, bias: Tensor | None) -> Tensor:
        attended = layout.attend(self.qkv(tokens), self.heads, bias)
        if self.first_only:
            tokens, attended = layout.first(tokens), layout.first(attended)
        return self.absorb(tokens, attended)

    def absorb(self, tokens: Tensor, attended: Tensor) -> Tensor:
        """All that follows attention, which works on each token by itself."""
        tokens = self.mix_norm(tokens + self.dropout(self.mix(attended)))
        widened = functional.gelu(self.up(tokens))
        absorbed: Tensor = self.down_norm(tokens + self.dropout(self.down(widened)))
        return absorbed


def head_classifier(width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(width, CLASSIFIER_WIDTH), nn.GELU(), nn.Linear(CLASSIFIER_WIDTH, len(HEADS))
    )


class Encoder(nn.Module):
    """Exits classify the mean of a text's tokens; the last stage classifies its first token."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = Embeddings(config)
        bias = torch.zeros(config.heads, config.max_tokens, config.max_tokens)
        self.attention_bias = nn.Buffer(bias) if config.attention_bias else None
        self.layers = nn.ModuleList(
            Layer(config, first_only=index == config.layers - 1) for index in range(config.layers)
        )
        self.classifiers = nn.ModuleList(head_classifier(config.width) for _ in config.stages)

    def stage(self, index: int, tokens: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """Run up to the next classifier. Returns the tokens there, and [texts, heads] log-odds."""
        for layer in self.config.stages[index]:
            tokens = self.layers[layer](tokens, layout, self.attention_bias)
        pooled = layout.mean(tokens) if index < len(self.config.exits) else tokens
        return tokens, self.classifiers[index](pooled)

    def forward(self, ids: Tensor, positions: Tensor, layout: Layout) -> list[Tensor]:
        """The log-odds of every stage. `EncoderConfig.blend` makes one answer of them."""
        tokens = self.embeddings(ids, positions)
        stage_logits = []
        for index in range(len(self.classifiers)):
            tokens, logits = self.stage(index, tokens, layout)
            stage_logits.append(logits)
        return stage_logits
