import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.words import keys_of
from newsieve.schemas import Label, LabelledItem, Scores
from newsieve.schemas.errors import InputError
from newsieve.training.evaluation.baselines import length_alone
from newsieve.training.evaluation.figures import EvaluationSettings, evaluate
from newsieve.training.evaluation.outcomes import Outcome, judge
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.evaluation.report import Report, render
from newsieve.training.labels import LabelSettings

SETTINGS = EvaluationSettings(LabelSettings(), base_rate=0.5)


def outcome(label, score, head="satire", source="", length=40):
    """Flagged above 0.8."""
    verdict = Label.SATIRE if (score or 0) > 0.8 else Label.UNFLAGGED
    scores = Scores(**{head: score})
    return Outcome(
        "a", f"scored {score}", source, None, label, False, length, 0, verdict, scores, ""
    )


ROWS = [
    *(outcome("satire", score, source="jest.example") for score in (0.95, 0.9, 0.6, 0.2)),
    *(outcome("news", score, source="tabloid.example") for score in (0.85, 0.55)),
    *(outcome("news", score, source="wire.example") for score in (0.1, 0.1, 0.3, None)),
]


def test_figures_match_a_count_by_hand():
    [result] = evaluate(ROWS, SETTINGS)
    figures = {name: figure.value for name, figure in result.figures["model"].items()}
    del figures["calibration_error"]
    assert figures == pytest.approx(
        {
            "accuracy": 7 / 10,
            "f1": 6 / 9,
            "auc": 20 / 24,
            "recall_at_budget": 2 / 4,
            "recall": 2 / 4,
            "flag_rate": 1 / 6,
            "precision_at_1_percent": 0.5 / (0.5 + 99 / 6),
        }
    )
    assert result.figures["majority"]["accuracy"].value == 0.6
    assert result.unscored == 1


def test_each_outlet_has_its_own_flag_rate():
    [result] = evaluate(ROWS, SETTINGS)
    rates = {outlet.name: outlet.flagged.value for outlet in result.outlets}
    assert rates == {"jest.example": 0.5, "tabloid.example": 0.5, "wire.example": 0}


def test_the_worst_mistakes_come_first_and_right_answers_never():
    [result] = evaluate(ROWS, SETTINGS)
    assert [row.scores.satire for row in result.accused] == [0.85, 0.55]
    assert [row.scores.satire for row in result.missed] == [0.2]


def test_a_few_groups_widen_the_intervals():
    singly = ROWS * 20
    grouped = [replace(row, group=f"event {place % 10}") for place, row in enumerate(singly)]
    narrow, wide = (evaluate(rows, SETTINGS)[0].figures["model"] for rows in (singly, grouped))
    for measure in ("auc", "recall", "flag_rate"):
        assert wide[measure].high > narrow[measure].high + 0.05


def test_ones_and_zeros_on_rows_without_text_are_about_tampering():
    rows = [outcome("1", 0.9, "tampered", length=0), outcome("0", 0.1, "tampered", length=0)]
    assert [result.head for result in evaluate(rows, SETTINGS)] == ["tampered"]


def test_a_head_that_the_bundle_cannot_score_is_left_out_with_the_reason(caplog):
    unscored = [
        replace(outcome(label, None), reasons="text skipped: unsupported language")
        for label in ("fake", "real")
    ]
    with pytest.raises(InputError, match=r"no row got a `false` score .*unsupported language"):
        evaluate(unscored, SETTINGS)
    assert [result.head for result in evaluate(ROWS + unscored, SETTINGS)] == ["satire"]
    assert "no row got a `false` score" in caplog.text


def test_many_rows_without_a_score_bring_a_warning(caplog):
    evaluate(ROWS, SETTINGS)
    assert "1 of 10 rows got no `satire` score" in caplog.text


def test_an_unknown_label_is_refused_before_its_batch_is_classified():
    def classify(batches):
        for _ in batches:
            yield pytest.fail("classified")

    with pytest.raises(InputError, match="'maybe'"):
        list(
            judge(classify, [[LabelledItem(text="a", label="maybe")]], LabelSettings(), keys_of([]))
        )


@given(st.lists(st.integers(0, 9), min_size=2, max_size=20))
def test_length_alone_takes_the_best_cut_in_its_direction(lengths):
    positive = np.arange(len(lengths)) % 2 == 0
    scores, threshold = length_alone(positive, lengths)
    ranking = Ranking.of(positive, scores)
    assert ranking.auc() >= 0.5
    assert ranking.accuracy(threshold) == max(map(ranking.accuracy, range(-10, 10)))


def test_the_page_keeps_text_as_text_and_loads_nothing():
    markup = '<img src="//example.com/a">'
    rows = [replace(row, excerpt=markup, source=markup, reasons=markup) for row in ROWS]
    page = render(Report(markup, [markup], SETTINGS, evaluate(rows, SETTINGS)))
    assert "&lt;img" in page
    assert not re.search(r"<(img|script|link|a)\b|url\(|\bnan\b", page)
    assert "ROC curve" in page and "Calibration plot" in page
