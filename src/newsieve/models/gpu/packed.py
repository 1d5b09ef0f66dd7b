"""An `Encoder` on tokens laid end to end, with one fused kernel between matrix products."""

import copy
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from newsieve.models.bert.encoder import Encoder, Layer
from newsieve.models.gpu.kernels import add_layer_norm, attend, text_means


class Precision(NamedTuple):
    products: torch.dtype
    residuals: torch.dtype


# Rounding the residual stream to bf16 twice a layer would be the largest error of all. Normalised
# values cannot overflow fp16, which is eight times finer and no larger.
MIXED = Precision(products=torch.bfloat16, residuals=torch.float16)


class PackedEncoder:
    """Every shape follows from those of its inputs, so a call can be recorded as a CUDA graph."""

    def __init__(self, encoder: Encoder, device: str, precision: Precision = MIXED) -> None:
        self._encoder = copy.deepcopy(encoder).requires_grad_(False)
        self._dtype = precision.products
        for module in self._encoder.layers.modules():
            if isinstance(module, nn.Linear):
                module.to(precision.products)
        self._encoder.embeddings.words.to(precision.residuals)
        self._encoder.embeddings.positions.to(precision.residuals)
        self._encoder.to(device)

    def __call__(self, ids: Tensor, offsets: Tensor) -> Tensor:
        """[stages, texts, heads] log-odds. Ids past the last offset, and empty texts, are spare."""
        config, embeddings = self._encoder.config, self._encoder.embeddings
        places = torch.arange(len(ids), dtype=ids.dtype, device=ids.device)
        owners = torch.searchsorted(offsets[1:], places, right=True)
        positions = (places - offsets[owners]).clamp(max=config.max_tokens - 1)
        tokens, residual = add_layer_norm(
            embeddings.words(ids), embeddings.positions(positions), embeddings.norm, self._dtype
        )
        stage_logits = []
        for layers, classifier in zip(config.stages, self._encoder.classifiers, strict=True):
            for index in layers:
                layer = cast(Layer, self._encoder.layers[index])
                tokens, residual = self._run_layer(layer, tokens, residual, offsets)
            pooled = residual.float() if layer.first_only else text_means(residual, offsets)
            stage_logits.append(classifier(pooled))
        return torch.stack(stage_logits)

    def _run_layer(
        self, layer: Layer, tokens: Tensor, residual: Tensor, offsets: Tensor
    ) -> tuple[Tensor, Tensor]:
        if layer.first_only:
            width, weight, bias = tokens.shape[1], layer.qkv.weight, layer.qkv.bias
            firsts = offsets[:-1].clamp(max=len(tokens) - 1)
            queries = functional.linear(
                tokens.index_select(0, firsts), weight[:width], bias[:width]
            )
            keys, values = functional.linear(tokens, weight[width:], bias[width:]).chunk(2, dim=1)
            query_offsets = torch.arange(len(offsets), dtype=offsets.dtype, device=offsets.device)
            residual = residual.index_select(0, firsts)
        else:
            queries, keys, values = layer.qkv(tokens).chunk(3, dim=1)
            query_offsets = offsets
        favour = self._encoder.attention_bias
        attended = attend(queries, keys, values, query_offsets, offsets, layer.heads, favour)
        return after_attention(layer, attended, residual)


def after_attention(layer: Layer, attended: Tensor, residual: Tensor) -> tuple[Tensor, Tensor]:
    """The rest of a layer. Returns its tokens twice, as `add_layer_norm` does."""
    tokens, residual = add_layer_norm(layer.mix(attended), residual, layer.mix_norm, attended.dtype)
    update = layer.down(linear_gelu(tokens, layer.up))
    return add_layer_norm(update, residual, layer.down_norm, attended.dtype)


def linear_gelu(tokens: Tensor, linear: nn.Linear) -> Tensor:
    """cuBLAS applies GELU as it writes the product, which saves a pass over the widest tensor."""
    return torch._addmm_activation(linear.bias, tokens, linear.weight.T, use_gelu=True)
