"""Low-rank adapters: a fine-tuned encoder stored as small changes to its pretrained weights."""

import torch
from torch import Tensor, nn

from newsieve.models.bert.encoder import Encoder


class _Adapted(nn.Module):
    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        linear.weight.requires_grad_(False)
        self.linear = linear
        self.narrow = nn.Parameter(torch.randn(rank, linear.in_features) * linear.in_features**-0.5)
        self.widen = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, tokens: Tensor) -> Tensor:
        adapted: Tensor = self.linear(tokens) + tokens @ self.narrow.T @ self.widen.T
        return adapted


def add_adapters(encoder: Encoder, rank: int) -> None:
    """Leave only the adapters, the biases, the norms and the classifiers to train."""
    encoder.embeddings.words.requires_grad_(False)
    encoder.embeddings.positions.requires_grad_(False)
    for name, module in list(encoder.layers.named_modules()):
        if isinstance(module, nn.Linear):
            encoder.layers.set_submodule(name, _Adapted(module, rank))


@torch.no_grad()
def merge_adapters(encoder: Encoder) -> None:
    for name, module in list(encoder.layers.named_modules()):
        if isinstance(module, _Adapted):
            module.linear.weight += module.widen @ module.narrow
            encoder.layers.set_submodule(name, module.linear)


def trained_weights(encoder: Encoder) -> dict[str, Tensor]:
    """All that differs from the pretrained model, in half precision."""
    return {
        name: parameter.detach().half().cpu()
        for name, parameter in encoder.named_parameters()
        if parameter.requires_grad
    }


def apply_weights(encoder: Encoder, trained: dict[str, Tensor]) -> None:
    """Put what `trained_weights` gave into a pretrained encoder, and merge any adapters in it."""
    if ranks := [len(tensor) for name, tensor in trained.items() if name.endswith(".narrow")]:
        add_adapters(encoder, ranks[0])
    encoder.load_state_dict(encoder.state_dict() | trained)
    merge_adapters(encoder)
