"""The pass over the count tensor, as one GPU kernel."""

import torch
import triton
import triton.language as tl

from newsieve.features.arrays import Floats, Ints
from newsieve.models.topics.tensor import Expectation

_SHARES_PER_BLOCK = 1024
# Blocks add into several copies of the counts, or all would queue for the commonest words' rows.
_COPIES = 8


class CudaTensor:
    """A `CountTensor` whose triples stay on the device from one pass to the next."""

    def __init__(self, triples: Ints, device: str) -> None:
        self._triples = torch.from_numpy(triples).contiguous().to(device)

    def expect(self, factors: Floats) -> Expectation:
        words, rank = factors.shape
        size = len(self._triples)
        width = triton.next_power_of_2(rank)
        block = max(1, _SHARES_PER_BLOCK // width)
        blocks = triton.cdiv(size, block)
        table = torch.from_numpy(factors).to(self._triples.device)
        table = torch.nn.functional.pad(table, (0, width - rank)).contiguous()
        counts = table.new_zeros((_COPIES, words, width))
        log_sums = table.new_empty(blocks)
        _share_out[(blocks,)](
            self._triples, table, counts, log_sums, size, words, _COPIES, block, width
        )
        log_likelihood = log_sums.sum(dtype=torch.float64).item() / size
        return Expectation(counts[:, :, :rank].sum(dim=0).cpu().numpy(), log_likelihood)


@triton.jit  # type: ignore[untyped-decorator]
def _share_out(  # type: ignore[no-untyped-def]
    triples,
    factors,
    counts,
    log_sums,
    size,
    words,
    copies: tl.constexpr,
    block: tl.constexpr,
    width: tl.constexpr,
):
    program = tl.program_id(0).to(tl.int64)
    indices = program * block + tl.arange(0, block)
    real = indices < size
    topics = tl.arange(0, width)[None, :]
    first = tl.load(triples + 3 * indices, real, 0)[:, None] * width + topics
    second = tl.load(triples + 3 * indices + 1, real, 0)[:, None] * width + topics
    third = tl.load(triples + 3 * indices + 2, real, 0)[:, None] * width + topics
    products = tl.load(factors + first) * tl.load(factors + second) * tl.load(factors + third)
    totals = tl.sum(products, axis=1)
    shares = products / totals[:, None]
    copy = counts + (program % copies) * words * width
    tl.atomic_add(copy + first, shares, real[:, None], sem="relaxed")
    tl.atomic_add(copy + second, shares, real[:, None], sem="relaxed")
    tl.atomic_add(copy + third, shares, real[:, None], sem="relaxed")
    tl.store(log_sums + program, tl.sum(tl.where(real, tl.log(totals), 0.0)))
