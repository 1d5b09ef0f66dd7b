import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from newsieve.training.evaluation.intervals import estimate, share
from newsieve.training.evaluation.ranking import Ranking, precision_at

coarse_scores = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=30)


def joined(positives, negatives):
    positive = np.arange(len(positives) + len(negatives)) < len(positives)
    return positive, np.array(positives + negatives)


def calibrated(rows, base_rate):
    """Two Gaussian classes of equal size, scored with the true posterior at the base rate."""
    positive = np.arange(rows) % 2 == 0
    evidence = np.random.default_rng(1).normal(np.where(positive, 1, -1))
    return positive, 1 / (1 + np.exp(-2 * evidence) * (1 - base_rate) / base_rate)


@given(coarse_scores, coarse_scores)
def test_measures_agree_with_scikit_learn_even_with_ties(positives, negatives):
    positive, scores = joined(positives, negatives)
    ranking = Ranking.of(positive, scores)
    assert ranking.auc() == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert ranking.accuracy() == pytest.approx(metrics.accuracy_score(positive, scores > 0.5))
    assert ranking.f1() == pytest.approx(metrics.f1_score(positive, scores > 0.5))
    assert metrics.auc(*ranking.roc()) == pytest.approx(ranking.auc())


@given(coarse_scores, coarse_scores, st.floats(0, 0.99))
def test_recall_at_a_budget_is_the_best_that_keeps_within_it(positives, negatives, budget):
    positive, scores = joined(positives, negatives)
    flagged, caught, _ = metrics.roc_curve(positive, scores, drop_intermediate=False)
    best = caught[flagged <= budget].max()
    assert Ranking.of(positive, scores).recall_at(budget) == pytest.approx(best)


def test_a_positive_without_a_score_counts_as_missed():
    ranking = Ranking.of([True, True, False], [0.9, np.nan, 0.1])
    assert (ranking.recall(0.5), ranking.auc()) == (0.5, 0.5)
    assert ranking.calibration_error(0.5) == pytest.approx(0.1)


def test_calibration_is_judged_at_the_stated_base_rate_not_the_files():
    ranking = Ranking.of(*calibrated(20_000, base_rate=0.1))
    assert ranking.calibration_error(0.1) < 0.01 < 0.1 < ranking.calibration_error(0.5)


def test_precision_falls_when_positives_are_rare():
    assert precision_at(0.01, recall=0.6, flag_rate=0.03) == pytest.approx(0.168, abs=0.001)


def test_a_bootstrap_interval_is_repeatable_and_as_wide_as_theory_says():
    positive, scores = calibrated(1000, base_rate=0.5)
    first, again = (estimate(positive, scores, {"a": Ranking.accuracy})["a"] for _ in range(2))
    wilson = share(round(first.value * 1000), 1000)
    assert first == again
    assert (first.low, first.high) == pytest.approx((wilson.low, wilson.high), abs=0.005)


def test_copies_within_a_group_do_not_narrow_the_interval():
    positive, scores = calibrated(100, base_rate=0.5)
    groups = [f"{row:03}" for row in range(100)]
    single = estimate(positive, scores, {"auc": Ranking.auc})["auc"]
    copied = estimate(np.tile(positive, 9), np.tile(scores, 9), {"auc": Ranking.auc}, groups * 9)
    assert (copied["auc"].low, copied["auc"].high) == pytest.approx((single.low, single.high))


def test_no_hits_in_few_rows_still_leaves_doubt():
    assert str(share(0, 10)) == "0.0 (0.0–27.8)"


def test_a_perfect_score_on_four_rows_is_not_called_certain():
    auc = estimate([True, True, False, False], [0.9, 0.8, 0.2, 0.1], {"auc": Ranking.auc})["auc"]
    assert auc.value == 1 and auc.low < 0.5
