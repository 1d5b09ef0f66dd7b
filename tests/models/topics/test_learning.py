from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.documents import spellings
from newsieve.models.topics.comparison import counterparts
from newsieve.models.topics.em import fit_counts, to_factors
from newsieve.models.topics.learning import update
from newsieve.models.topics.tensor import CpuTensor
from newsieve.schemas.errors import InputError
from support.planted_topics import (
    WORDS,
    documents,
    fitted,
    planted_snapshot,
    texts_of,
    themes,
    wordings,
)


def test_a_step_is_cp_aprs_multiplicative_update_of_the_full_tensor():
    rng = np.random.default_rng(0)
    triples = rng.integers(6, size=(200, 3), dtype=np.int32)
    factors = to_factors(rng.random((6, 3), np.float32))
    full = np.zeros((6, 6, 6))
    for order in permutations(range(3)):
        np.add.at(full, tuple(triples[:, order].T), 1)
    model = np.einsum("ir,jr,kr->ijk", factors, factors, factors)

    step = CpuTensor(triples).expect(factors)

    assert model.sum() == pytest.approx(1, rel=1e-5)
    multiplied = factors * np.einsum("ijk,jr,kr->ir", full / model, factors, factors)
    np.testing.assert_allclose(2 * step.counts, multiplied, rtol=1e-4)
    assert step.log_likelihood == pytest.approx((full * np.log(model)).sum() / full.sum(), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_that_overlap_and_differ_in_size_are_recovered(seed):
    rng = np.random.default_rng(seed)
    planted = rng.dirichlet(np.full(400, 0.05), 20)
    sizes = rng.multinomial(40_000, rng.dirichlet(np.full(20, 5)))
    triples = np.concatenate(
        [rng.choice(400, (size, 3), p=topic) for size, topic in zip(sizes, planted, strict=True)]
    )
    uses = np.bincount(triples.ravel(), minlength=400).astype(np.float32)

    counts, _ = fit_counts(CpuTensor(triples), uses, 20, seed)

    norms = np.outer(np.linalg.norm(planted, axis=1), np.linalg.norm(counts, axis=0))
    assert (planted @ counts / norms).max(axis=1).min() >= 0.95


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 200))
def test_no_step_lowers_the_likelihood_or_loses_a_count(seed, rank, size):
    rng = np.random.default_rng(seed)
    tensor = CpuTensor(rng.integers(12, size=(size, 3), dtype=np.int32))
    counts, likelihoods = rng.random((12, rank), np.float32), []
    for _ in range(15):
        counts, likelihood = tensor.expect(to_factors(counts))
        likelihoods.append(likelihood)
    assert np.diff(likelihoods).min() > -1e-5
    assert counts.sum() == pytest.approx(3 * size, rel=1e-4)


def test_the_same_seed_gives_the_same_model():
    texts = texts_of(themes(4), 200)
    np.testing.assert_array_equal(fitted(texts, 6).counts, fitted(texts, 6).counts)


def test_an_update_keeps_each_topic_in_its_place_and_takes_in_new_words():
    model = fitted(texts_of(themes(3), 600), 3)
    later = [f"{text} {WORDS[-1]}" for text in texts_of(themes(1), 50, seed=1)]

    updated = update(model, documents(later), spellings(wordings(later)))

    for theme in themes(3):
        assert theme.cosines(updated).argmax() == theme.cosines(model).argmax()
    assert WORDS[-1] in updated.top_words(themes(1)[0].cosines(updated).argmax(), 30)


def test_only_the_topics_that_one_class_lacks_are_far_from_the_other_class():
    classes = planted_snapshot().classes
    nearest = counterparts(classes)
    only_false, shared, only_true = themes(3)

    def distance(name, theme):
        return nearest[name][theme.cosines(classes[name]).argmax()].distance

    assert min(distance("false", only_false), distance("true", only_true)) > 0.9
    assert max(distance("false", shared), distance("true", shared)) < 0.1


@pytest.mark.parametrize("texts", [[], [""], ["it is what it is", "two words"]])
def test_a_corpus_without_a_triple_is_refused(texts):
    with pytest.raises(InputError, match="no text has three words"):
        fitted(texts, 1)


def test_a_corpus_too_small_for_the_rank_names_a_rank_that_works():
    texts = texts_of(themes(4), 4)
    with pytest.raises(InputError, match="--rank to 4 or less"):
        fitted(texts, 20)
    assert np.isfinite(fitted(texts, 4).counts).all()
