"""Low-rank adapters: a fine-tuned encoder stored as small changes to its pretrained weights."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from newsieve.models.bert.encoder import Encoder


class _LowRank(nn.Module):
    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, linear.in_features) * linear.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


def add_adapters(encoder: Encoder, rank: int) -> None:
    """Leave only the adapters, the biases, the norms and the classifiers to train."""
    encoder.embeddings.words.requires_grad_(False)
    encoder.embeddings.positions.requires_grad_(False)
    for linear in [module for module in encoder.layers.modules() if isinstance(module, nn.Linear)]:
        linear.weight.requires_grad_(False)
        parametrize.register_parametrization(linear, "weight", _LowRank(linear, rank))


def merge_adapters(encoder: Encoder) -> None:
    for module in list(encoder.modules()):
        if parametrize.is_parametrized(module):
            parametrize.remove_parametrizations(module, "weight")


def trained_weights(encoder: Encoder) -> dict[str, Tensor]:
    """All that differs from the pretrained model, in half precision."""
    return {
        name: parameter.detach().half().cpu()
        for name, parameter in encoder.named_parameters()
        if parameter.requires_grad
    }


def apply_weights(encoder: Encoder, trained: dict[str, Tensor]) -> None:
    """Put what `trained_weights` gave into a pretrained encoder, and merge any adapters in it."""
    if ranks := [len(tensor) for name, tensor in trained.items() if name.endswith(".0.down")]:
        add_adapters(encoder, ranks[0])
    encoder.load_state_dict(encoder.state_dict() | trained)
    merge_adapters(encoder)
