# mypy: disable-error-code="untyped-decorator"
"""Triton kernels over packed tokens, where text `i` is rows `offsets[i]` to `offsets[i + 1]`.

Each works on one token or one text at a time, in fp32, so no result depends on its neighbours.
Rows that belong to no text are left as they were allocated.
"""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

# The smallest tile that the matrix units take, and about the length of a headline.
QUERY_TILE = 16
KEY_TILE = 16
ATTENTION_WARPS = 1
NORM_WARPS = 2
LOG2_E = tl.constexpr(math.log2(math.e))


def add_layer_norm(
    update: Tensor, residual: Tensor, norm: nn.LayerNorm, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """`norm(update + residual)` twice: in `dtype`, and in the type of the residual."""
    rows, width = update.shape
    normed, kept = torch.empty_like(update, dtype=dtype), torch.empty_like(residual)
    _add_layer_norm[(rows,)](
        *(update, residual, norm.weight, norm.bias, normed, kept, norm.eps),
        width=width,
        tile=triton.next_power_of_2(width),
        num_warps=NORM_WARPS,
    )
    return normed, kept


@triton.jit
def _add_layer_norm(
    update: tl.tensor,
    residual: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    normed: tl.tensor,
    kept: tl.tensor,
    epsilon: float,
    width: tl.constexpr,
    tile: tl.constexpr,
) -> None:
    columns = tl.arange(0, tile)
    inside = columns < width
    row = tl.program_id(0) * width + columns
    total = tl.load(update + row, inside, 0).to(tl.float32)
    total += tl.load(residual + row, inside, 0).to(tl.float32)
    centred = tl.where(inside, total - tl.sum(total) / width, 0)
    standard = centred * tl.rsqrt(tl.sum(centred * centred) / width + epsilon)
    result = standard * tl.load(weight + columns, inside) + tl.load(bias + columns, inside)
    tl.store(normed + row, result, inside)
    tl.store(kept + row, result, inside)


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    query_offsets: Tensor,
    key_offsets: Tensor,
    heads: int,
    bias: Tensor | None = None,
) -> Tensor:
    """Each text's queries attend to its keys. The three may be column slices of one matrix.

    `bias`, [heads, places, places], is added to the scores.
    """
    rows, width = queries.shape
    attended = queries.new_empty(rows, width)
    _attend[((len(key_offsets) - 1) * heads,)](
        *(queries, keys, values, attended, query_offsets, key_offsets, bias),
        bias_places=0 if bias is None else bias.shape[1],
        query_stride=queries.stride(0),
        key_stride=keys.stride(0),
        value_stride=values.stride(0),
        scale=LOG2_E.value / math.sqrt(width // heads),
        heads=heads,
        head_width=width // heads,
        head_tile=max(16, triton.next_power_of_2(width // heads)),
        query_tile=QUERY_TILE,
        key_tile=KEY_TILE,
        num_warps=ATTENTION_WARPS,
        num_stages=1,
    )
    return attended


@triton.jit
def _attend(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    attended: tl.tensor,
    query_offsets: tl.tensor,
    key_offsets: tl.tensor,
    bias: tl.tensor,
    bias_places: tl.constexpr,
    query_stride: tl.constexpr,
    key_stride: tl.constexpr,
    value_stride: tl.constexpr,
    scale: tl.constexpr,
    heads: tl.constexpr,
    head_width: tl.constexpr,
    head_tile: tl.constexpr,
    query_tile: tl.constexpr,
    key_tile: tl.constexpr,
) -> None:
    """One program for each head of each text, with a running softmax over tiles of keys."""
    text, head = tl.program_id(0) // heads, tl.program_id(0) % heads
    query_start, query_end = tl.load(query_offsets + text), tl.load(query_offsets + text + 1)
    key_start, key_end = tl.load(key_offsets + text), tl.load(key_offsets + text + 1)
    columns = head * head_width + tl.arange(0, head_tile)[None, :]
    in_head = tl.arange(0, head_tile)[None, :] < head_width

    first_query = query_start
    while first_query < query_end:
        query_rows = first_query + tl.arange(0, query_tile)[:, None]
        is_query = (query_rows < query_end) & in_head
        query = tl.load(queries + query_rows * query_stride + columns, is_query, 0)
        peak = tl.full((query_tile, 1), float("-inf"), tl.float32)
        mass = tl.zeros((query_tile, 1), tl.float32)
        mixed = tl.zeros((query_tile, head_tile), tl.float32)
        first_key = key_start
        while first_key < key_end:
            key_rows = first_key + tl.arange(0, key_tile)
            is_key = (key_rows[:, None] < key_end) & in_head
            key = tl.load(keys + key_rows[:, None] * key_stride + columns, is_key, 0)
            value = tl.load(values + key_rows[:, None] * value_stride + columns, is_key, 0)
            affinity = tl.dot(query, tl.trans(key)) * scale
            if bias_places:
                asking = head * bias_places + query_rows - query_start
                cells = asking * bias_places + key_rows[None, :] - key_start
                inside = (query_rows < query_end) & (key_rows[None, :] < key_end)
                affinity += tl.load(bias + cells, inside, 0) * LOG2_E
            affinity = tl.where(key_rows[None, :] < key_end, affinity, float("-inf"))
            new_peak = tl.maximum(peak, tl.max(affinity, 1)[:, None])
            fade, weights = tl.exp2(peak - new_peak), tl.exp2(affinity - new_peak)
            mass = mass * fade + tl.sum(weights, 1)[:, None]
            mixed = tl.dot(weights.to(value.dtype), value, mixed * fade)
            peak = new_peak
            first_key += key_tile
        # The peak adds 1 to the mass, so this floor only matters to a text without keys.
        mixed *= 1 / tl.maximum(mass, 1)
        tl.store(attended + query_rows * (heads * head_width) + columns, mixed, is_query)
        first_query += query_tile


def text_means(tokens: Tensor, offsets: Tensor) -> Tensor:
    """The mean of each text's tokens, in fp32."""
    texts, width = len(offsets) - 1, tokens.shape[1]
    means = tokens.new_empty(texts, width, dtype=torch.float32)
    _text_means[(texts,)](tokens, offsets, means, width=width, tile=triton.next_power_of_2(width))
    return means


@triton.jit
def _text_means(
    tokens: tl.tensor, offsets: tl.tensor, means: tl.tensor, width: tl.constexpr, tile: tl.constexpr
) -> None:
    text, columns = tl.program_id(0), tl.arange(0, tile)
    row, end = tl.load(offsets + text), tl.load(offsets + text + 1)
    count = tl.maximum(end - row, 1)
    total = tl.zeros((tile,), tl.float32)
    while row < end:
        total += tl.load(tokens + row * width + columns, columns < width, 0).to(tl.float32)
        row += 1
    tl.store(means + text * width + columns, total / count, columns < width)
