"""Frozen matrices in int8, forwards and backwards, so that adapters train faster on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn

from newsieve.models.bert.encoder import Encoder, Layer
from newsieve.models.bert.weights import INT8_PEAK, quantise


def _product(tokens: Tensor, codes: Tensor) -> Tensor:
    rows = tokens.flatten(0, -2).float()
    steps = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-20) / INT8_PEAK
    product = torch._int_mm((rows * (1 / steps)).round().to(torch.int8), codes) * steps
    return product.view(*tokens.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tokens: Tensor, codes: Tensor, transposed: Tensor) -> Tensor:
        context.save_for_backward(codes)
        return _product(tokens, transposed)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _product(gradient, *context.saved_tensors), None, None


class _FrozenLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        codes, scale = quantise(linear.weight, INT8_PEAK)
        self.codes, self.transposed = nn.Buffer(codes), nn.Buffer(codes.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        product: Tensor = _Product.apply(tokens, self.codes, self.transposed)  # type: ignore[no-untyped-call]
        return (product * self.scale + self.bias).bfloat16()


def freeze_in_int8(encoder: Encoder) -> None:
    """For training alone. It needs a C++ compiler, which fuses the steps between the products."""
    for name, module in list(encoder.layers.named_modules()):
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            encoder.layers.set_submodule(name, _FrozenLinear(module))
    for layer in encoder.layers:
        if isinstance(layer, Layer) and not layer.first_only:
            layer.absorb = torch.compile(layer.absorb, dynamic=True)  # type: ignore[method-assign]
            layer.qkv.compile(dynamic=True)
