from datetime import datetime, timedelta

import numpy as np
import pytest

from newsieve.features.odds import probability
from newsieve.features.text import prepare
from newsieve.schemas import LabelledItem
from newsieve.training.text.augment import Augmenter, find_names
from newsieve.training.text.fusion import HeldOut, fit_fusion
from newsieve.training.text.lengths import fewest_words, mix_lengths
from newsieve.training.text.splits import assign_folds

ROWS = [
    LabelledItem(
        text="a headline",
        label="",
        source=f"outlet{place % 8}.example",
        group=f"event{place % 10}",
        published=datetime(2024, 1, 1) + timedelta(days=place),
    )
    for place in range(200)
]
POSITIVE = np.arange(200) % 2 == 0


@pytest.mark.parametrize(("by", "field"), [("outlet", "source"), ("event", "group")])
def test_no_outlet_or_event_is_on_both_sides_of_a_split(by, field):
    folds, _ = assign_folds(ROWS, POSITIVE, by, seed=0)
    keys = [getattr(row, field) for row in ROWS]
    assert len(set(zip(keys, folds, strict=True))) == len(set(keys))
    assert len(set(folds)) >= 4


def test_a_split_by_time_holds_out_the_latest_fifth():
    folds, _ = assign_folds(ROWS, POSITIVE, "time", seed=0)
    assert np.flatnonzero(folds == 0).tolist() == list(range(160, 200))


def test_a_fusion_is_calibrated_and_takes_only_signals_that_help():
    chance = np.random.default_rng(0)
    positive = chance.random(4000) < 0.2
    # For normal classes two apart, the true log-odds are twice the value.
    value = chance.normal(np.where(positive, 1, -1))
    signals = {"bert.satire": probability(value), "spelling": chance.normal(size=4000)}
    rows = HeldOut(signals, positive, np.ones(4000, np.float32), np.arange(4000) % 5)
    fusion = fit_fusion(rows, ["spelling", "bert.satire"])
    assert fusion.weights == {"bert.satire": pytest.approx(2, abs=0.2)}
    assert fusion.bias == pytest.approx(0, abs=0.2)


def test_articles_are_also_learnt_from_their_headline_and_openings():
    article = prepare("A short headline", "word " * 300)
    mixed, origins = mix_lengths([prepare("Only a headline"), article], seed=0)
    assert origins.tolist() == [0, 1, 1, 1, 1, 1]
    assert mixed[2].words == article.headline_words
    assert [len(text.words) for text in mixed[2:]] == sorted(len(text.words) for text in mixed[2:])


def test_text_is_too_short_where_the_flag_budget_fails():
    def flagged(_, openings):
        return np.array([len(text.words) < 10 for text in openings])

    assert fewest_words([prepare("word " * 100)] * 10, flagged, most_flagged=0.06) == 12


def test_only_names_are_swapped():
    headlines = ["Floods close roads near Ottawa today", "Heavy storms delay trains in Perth"] * 3
    names = find_names([*headlines, "Every Word Here Has Capitals"])
    assert set(names) == {"ottawa", "perth"}
    augmenter = Augmenter(names, seed=0)
    swapped = {augmenter.swap_names("ottawa's roads close", chance=1) for _ in range(20)}
    assert swapped == {"ottawa's roads close", "perth's roads close"}
