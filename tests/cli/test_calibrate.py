import random

import pytest
from click.testing import CliRunner

from newsieve.classifier import Classifier
from newsieve.cli.main import main
from newsieve.schemas import Item
from support.labelled_text import headline, write_rows

CHANCE = random.Random(0)
ROWS = [
    {"text": headline(source == "Lively.example", CHANCE), "source": source}
    for source in ("Lively.example", "sober.example") * 100
]
ITEMS = [Item(**row) for row in ROWS]


def calibrate(tmp_path, rows, *flags):
    file = write_rows(tmp_path / "traffic.jsonl", rows)
    return CliRunner().invoke(main, ["calibrate", file, "--out", str(tmp_path / "out"), *flags])


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_the_chosen_share_is_flagged_and_no_score_moves(tmp_path, rate):
    assert calibrate(tmp_path, ROWS, "--flag-rate", str(rate)).exit_code == 0
    before, after = (
        Classifier.load().classify(ITEMS),
        Classifier.load(tmp_path / "out").classify(ITEMS),
    )
    assert sum(verdict.label.is_flag for verdict in after) == rate * len(ITEMS)
    assert [verdict.scores for verdict in after] == [verdict.scores for verdict in before]
    assert after[0].model != before[0].model


def test_each_source_gets_the_share(tmp_path):
    assert calibrate(tmp_path, ROWS, "--flag-rate", "0.1", "--per-source").exit_code == 0
    verdicts = Classifier.load(tmp_path / "out").classify(ITEMS)
    assert [sum(verdict.label.is_flag for verdict in verdicts[at::2]) for at in (0, 1)] == [10, 10]


def test_too_little_traffic_is_refused(tmp_path):
    result = calibrate(tmp_path, ROWS[:20], "--flag-rate", "0.01")
    assert result.exit_code == 2
    assert "needs at least 300" in result.stderr
