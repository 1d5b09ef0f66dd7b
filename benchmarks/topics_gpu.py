"""An update of a topic model from ten million triples, on one CPU core and on the GPU.

    python benchmarks/topics_gpu.py [--triples N] [--device cuda]

Each is timed from triples and counts in host memory to new counts in host memory, so the GPU's
figure includes every transfer. Turning text into triples is CPU work in both and is left out.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch

from newsieve.features.arrays import Floats, Ints
from newsieve.models.topics.cuda_tensor import CudaTensor
from newsieve.models.topics.em import update_counts
from newsieve.models.topics.tensor import CountTensor, CpuTensor

WORDS = 20_000
RANKS = (20, 32)


def planted(triples: int, rank: int) -> tuple[Ints, Floats]:
    """Topics whose words follow Zipf's law, each in its own order, and triples drawn from them."""
    random = np.random.default_rng(0)
    orders = np.stack([random.permutation(WORDS) for _ in range(rank)]).astype(np.int32)
    places = (WORDS ** random.random((triples, 3), np.float32)).astype(np.int32) - 1
    drawn = orders[random.integers(rank, size=(triples, 1)), places.clip(max=WORDS - 1)]
    counts = 1000 / (1 + orders.argsort(axis=1).T)
    return drawn, np.ascontiguousarray(counts, np.float32)


def best_time(
    tensor_of: Callable[[Ints], CountTensor], triples: Ints, counts: Floats, runs: int
) -> tuple[float, Floats]:
    update_counts(counts, tensor_of(triples[:1024]))
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        updated = update_counts(counts, tensor_of(triples))
        seconds.append(time.perf_counter() - started)
    return min(seconds), updated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=10_000_000)
    parser.add_argument("--device", default="cuda", help="cpu needs TRITON_INTERPRET=1")
    arguments = parser.parse_args()
    device = arguments.device
    print(torch.cuda.get_device_name() if device == "cuda" else "no GPU: the timing means nothing")
    for rank in RANKS:
        triples, counts = planted(arguments.triples, rank)
        cpu_s, expected = best_time(CpuTensor, triples, counts, runs=2)
        gpu_s, found = best_time(lambda it: CudaTensor(it, device), triples, counts, runs=5)
        resident = CudaTensor(triples, device)
        resident_s, _ = best_time(lambda _, it=resident: it, triples, counts, runs=3)
        error = np.abs(found - expected).sum() / expected.sum()
        print(
            f"rank {rank}, {len(triples):,} triples: CPU {cpu_s * 1000:.0f} ms, "
            f"GPU {gpu_s * 1000:.1f} ms, {cpu_s / gpu_s:.1f} times as fast "
            f"({resident_s * 1000:.1f} ms with the triples already there); "
            f"counts differ by {error:.1e}"
        )


if __name__ == "__main__":
    main()
