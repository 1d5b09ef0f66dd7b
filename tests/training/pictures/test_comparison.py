from dataclasses import replace

import numpy as np
import pytest

from newsieve.schemas.errors import InputError
from newsieve.training.pictures.comparison import compare, cross_validation, tabulate
from support.picture_parts import agreement_rows, is_false


def test_vilbert_learns_agreement_while_either_modality_alone_stays_at_chance(pair_settings):
    rows = agreement_rows(500)
    table = compare(rows, is_false(rows), np.arange(500) >= 300, replace(pair_settings, epochs=40))
    accuracy = {name: figures["accuracy"].value for name, figures in table.figures.items()}
    assert accuracy["ViLBERT"] > 0.9
    assert max(accuracy["text only"], accuracy["picture only"], accuracy["ELA network"]) < 0.6


def test_no_picture_or_group_is_on_both_sides_of_a_fold():
    random = np.random.default_rng(0)
    pictures = random.integers(150, size=200)
    groups = [f"event {row // 3}" if row < 60 else None for row in range(200)]
    splits = cross_validation(pictures, groups, random.random(200) < 0.5)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for train, test in splits:
        assert not set(pictures[train]) & set(pictures[test])
        assert {groups[row] for row in train} & {groups[row] for row in test} <= {None}


def test_too_few_pictures_for_the_folds_is_a_clear_error():
    with pytest.raises(InputError, match="--test"):
        cross_validation(np.arange(40) % 3, [None] * 40, np.arange(40) % 2 == 0)


def test_a_picture_that_many_posts_share_counts_once():
    pictures = np.array([0] * 97 + [1, 2, 3])
    positive = pictures < 2
    right_on_the_viral_one = np.where(pictures == 1, -1.0, np.where(pictures == 3, -1.0, 1.0))
    perfect = np.where(positive, 1.0, -1.0)
    logits = dict.fromkeys(("text only", "picture only"), right_on_the_viral_one)
    table = tabulate(logits | {"ViLBERT": perfect}, pictures, positive)
    assert table.cases == 4
    assert table.figures["text only"]["accuracy"].value == 0.5
    assert table.figures["ViLBERT"]["gain"].value == 0.5
