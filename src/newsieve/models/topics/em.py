"""Poisson CP by expectation-maximisation, on a matrix of expected counts (words by topics).

With one factor matrix, CP-APR's multiplicative update is an EM step: the new factors are the
expected counts, normalised. Those counts add up across batches, which makes it incremental.
"""

from typing import NamedTuple

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.models.topics.tensor import CountTensor

# A product of three such factors is still a normal float32; denormals are many times slower.
_SMALLEST_FACTOR = np.float32(1e-10)
_SEED_STEPS = 25
_MOST_STEPS = 200
_LEAST_GAIN = 2e-5
_UPDATE_STEPS = 3
_UPDATE_SMOOTHING = 3.0


class Fit(NamedTuple):
    counts: Floats
    log_likelihoods: list[float]
    """The mean log probability of a triple, step by step."""


def to_factors(counts: Floats, smoothing: float = 0.0) -> Floats:
    """The CP factor matrix, with the cube root of each topic's weight folded into its column.

    `smoothing` is a count added to every word and split among the topics by their weights.
    """
    totals = np.einsum("wt->t", counts) + _SMALLEST_FACTOR
    weights = totals / totals.sum()
    added = np.float32(smoothing) * weights
    factors: Floats = counts + added
    factors *= np.cbrt(weights) / (totals + added * np.float32(len(counts)))
    return np.maximum(factors, _SMALLEST_FACTOR, out=factors)


def fit_counts(tensor: CountTensor, uses: Floats, rank: int, seed: int) -> Fit:
    """Climb until a step gains next to nothing. `uses` is how often each word occurs."""
    best = tensor.expect(to_factors(_starting_counts(tensor, uses, rank, seed)))
    log_likelihoods = [best.log_likelihood]
    for _ in range(_MOST_STEPS):
        step = tensor.expect(to_factors(best.counts))
        if step.log_likelihood < best.log_likelihood + _LEAST_GAIN:
            break
        best = step
        log_likelihoods.append(step.log_likelihood)
    return Fit(best.counts, log_likelihoods)


def update_counts(counts: Floats, tensor: CountTensor) -> Floats:
    """The counts with a new batch's added. Each column moves a little and stays the same topic."""
    updated = counts
    for _ in range(_UPDATE_STEPS):
        updated = counts + tensor.expect(to_factors(updated, _UPDATE_SMOOTHING)).counts
    return updated


def _starting_counts(tensor: CountTensor, uses: Floats, rank: int, seed: int) -> Floats:
    """Grow twice as many topics as are wanted, then merge them down.

    From a plain random start EM mostly ends with two topics in one column and another split over
    two, and cannot get out. With columns to spare it only splits, and merging undoes that.
    """
    noise = np.random.default_rng(seed).standard_exponential((len(uses), 2 * rank), np.float32)
    counts = uses[:, None] * noise
    for _ in range(_SEED_STEPS):
        counts = tensor.expect(to_factors(counts)).counts
    return _merge_down(counts, rank)


def _merge_down(counts: Floats, rank: int) -> Floats:
    """Join the nearest two topics by Hellinger distance, small ones first, until `rank` remain."""
    topics = counts.T + _SMALLEST_FACTOR
    sizes = topics.sum(axis=1)
    roots = np.sqrt(topics / sizes[:, None])
    distances = 1 - roots @ roots.T
    np.fill_diagonal(distances, np.inf)
    left = np.ones(len(topics), np.bool_)
    while left.sum() > rank:
        costs = distances * np.sqrt(np.outer(sizes, sizes) / np.add.outer(sizes, sizes))
        costs[~np.outer(left, left)] = np.inf
        kept, merged = np.unravel_index(costs.argmin(), costs.shape)
        left[merged] = False
        topics[kept] += topics[merged]
        sizes[kept] += sizes[merged]
        roots[kept] = np.sqrt(topics[kept] / sizes[kept])
        distances[kept] = distances[:, kept] = 1 - roots @ roots[kept]
        distances[kept, kept] = np.inf
    return np.ascontiguousarray(topics[left].T)
