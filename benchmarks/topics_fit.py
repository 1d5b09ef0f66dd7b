"""The batch fit beside pyttb's CP-APR, and at ten times the size.

    python benchmarks/topics_fit.py DATA

Both are timed from the triples in memory, with their libraries loaded. pyttb gets the full tensor,
each triple in its six orders, and takes most of a minute.
"""

import argparse
import time
import tracemalloc
from itertools import islice, permutations
from pathlib import Path

import numpy as np
import pyttb
from threadpoolctl import threadpool_limits

from newsieve.features.arrays import Floats, Ints
from newsieve.feeds.reader import Reader
from newsieve.models.topics.em import fit_counts
from newsieve.models.topics.learning import fit
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.tensor import CpuTensor, Expectation
from newsieve.training.topics.corpus import Corpus

RANK = 20


class TimedTensor(CpuTensor):
    """Notes the CPU time and the likelihood of each step at the full rank."""

    def __init__(self, triples: Ints) -> None:
        super().__init__(triples)
        self.steps: list[tuple[float, float]] = []

    def expect(self, factors: Floats) -> Expectation:
        step = super().expect(factors)
        if factors.shape[1] == RANK:
            self.steps.append((time.process_time(), step.log_likelihood))
        return step


def beside_pyttb(corpus: Corpus) -> None:
    _, rows, uses = np.unique(corpus.documents.terms, return_inverse=True, return_counts=True)
    triples = corpus.documents.triples(rows)
    ordered = np.concatenate([triples[:, order] for order in permutations(range(3))])
    cells, counts = np.unique(ordered, axis=0, return_counts=True)
    full = pyttb.sptensor(cells.astype(int), counts[:, None].astype(float), (len(uses),) * 3)
    np.random.seed(0)
    started = time.process_time()
    target = pyttb.cp_apr(full, RANK, maxiters=10, printitn=0)[2]["obj"] / len(ordered)
    peer_s = time.process_time() - started
    print(f"{len(triples):,} triples. pyttb.cp_apr: {target:.3f} a count in {peer_s:.1f} CPU s")

    # The Poisson log-likelihood of a count, for a model whose total is the tensor's.
    offset = np.log(len(ordered)) - 1
    for seed in range(3):
        started = time.process_time()
        tensor = TimedTensor(triples)
        fit_counts(tensor, uses.astype(np.float32), RANK, seed)
        steps = [(moment - started, mean + offset) for moment, mean in tensor.steps]
        passed_s = next((seconds for seconds, value in steps if value >= target), np.inf)
        print(
            f"seed {seed}: as good after {passed_s:.3f} CPU s (1/{peer_s / passed_s:.0f}); "
            f"ends at {steps[-1][1]:.3f} after {steps[-1][0]:.2f} s (1/{peer_s / steps[-1][0]:.0f})"
        )


def at_two_sizes(file: Path) -> None:
    for size in (18_000, 180_000):
        corpus = Corpus.of(islice(Reader().items([file]), size))
        tracemalloc.start()
        started = time.process_time()
        model, steps = fit(corpus.documents, corpus.spellings, TopicSettings(RANK))
        seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{size:,} headlines, {len(model.terms):,} terms: {len(steps)} steps, "
            f"{seconds:.2f} CPU s, {peak / 1e6:.0f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    CpuTensor(np.zeros((1, 3), np.int32)).expect(np.ones((1, 1), np.float32))
    with threadpool_limits(1):
        beside_pyttb(Corpus.of(Reader().items([data / "claims/politifact_train.jsonl"])))
        at_two_sizes(data / "satire/train.jsonl")


if __name__ == "__main__":
    main()
