"""How training computes."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from newsieve.models.network import Device
from newsieve.training.text.loop import fast_in_bf16


@contextmanager
def mixed_precision(device: Device) -> Iterator[None]:
    """bf16 where the hardware has it, and plain attention, which is the fastest on short texts."""
    with (
        torch.autocast(device, torch.bfloat16, enabled=fast_in_bf16(torch.device(device))),
        sdpa_kernel(SDPBackend.MATH),
    ):
        yield
