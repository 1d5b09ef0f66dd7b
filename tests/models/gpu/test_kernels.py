from itertools import pairwise

import pytest
import torch

kernels = pytest.importorskip("newsieve.models.gpu.kernels")


def offsets_of(lengths, device):
    return torch.tensor([0, *lengths], device=device).cumsum(0, dtype=torch.int32)


@pytest.mark.parametrize("head_width", [8, 26, 64])
def test_attention_stays_inside_each_text_whatever_the_lengths(kernel_device, head_width):
    torch.manual_seed(0)
    query_offsets = offsets_of([1, 17, 0, 16, 3], kernel_device)
    key_offsets = offsets_of([40, 1, 0, 16, 17], kernel_device)
    queries = torch.randn(37, 2 * head_width, device=kernel_device)
    keys, values = torch.randn(80, 4 * head_width, device=kernel_device).chunk(2, dim=1)
    keys[74:] = values[74:] = torch.nan

    attended = kernels.attend(queries, keys, values, query_offsets, key_offsets, heads=2)

    for asking, asked in zip(pairwise(query_offsets), pairwise(key_offsets), strict=True):
        parts = queries[slice(*asking)], keys[slice(*asked)], values[slice(*asked)]
        by_head = [part.unflatten(1, (2, head_width)).transpose(0, 1) for part in parts]
        weights = (by_head[0] @ by_head[1].mT / head_width**0.5).softmax(dim=-1)
        expected = (weights @ by_head[2]).transpose(0, 1).flatten(1)
        # A GPU multiplies fp32 tiles in tf32.
        torch.testing.assert_close(attended[slice(*asking)], expected, atol=5e-3, rtol=5e-3)


def test_the_fused_norm_equals_torchs_at_a_width_that_is_no_power_of_two(kernel_device):
    torch.manual_seed(0)
    norm = torch.nn.LayerNorm(48, device=kernel_device).requires_grad_(False)
    norm.weight.normal_()
    norm.bias.normal_()
    update, residual = 100 + torch.randn(2, 5, 48, device=kernel_device)
    normed, kept = kernels.add_layer_norm(update, residual, norm, torch.float16)
    torch.testing.assert_close(kept, norm(update + residual), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(normed, kept.half())


def test_a_text_mean_covers_its_own_tokens_and_is_zero_for_none(kernel_device):
    tokens = torch.arange(18.0, device=kernel_device).view(6, 3)
    means = kernels.text_means(tokens, offsets_of([2, 0, 3], kernel_device))
    assert means.flatten().tolist() == pytest.approx([1.5, 2.5, 3.5, 0, 0, 0, 9, 10, 11])
