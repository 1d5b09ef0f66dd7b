import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.text import prepare
from newsieve.schemas.errors import InputError
from newsieve.training.shipped.names import NameModel
from newsieve.training.shipped.sampling import draw
from newsieve.training.text.examples import Examples


def examples_of(texts, is_satire):
    targets, weights = np.zeros((2, len(texts), 3), np.float32)
    targets[:, 0], weights[:, 0] = is_satire, 1
    return Examples([prepare(text) for text in texts], targets, weights)


# All are news. The small model is right about the first 80, and wrong about the rest.
ROWS = examples_of([str(place) for place in range(100)], False)
LOGITS = np.repeat([[-9.0] * 3, [2.0] * 3], [80, 20], axis=0)


@given(st.integers(25, 100), st.integers(0, 1000))
def test_a_draw_has_every_hard_row_and_no_row_twice(size, seed):
    drawn = [int(text.headline) for text in draw(ROWS, LOGITS, size, seed).texts]
    assert len(set(drawn)) == len(drawn) == size
    assert set(drawn) >= set(range(80, 100))


def test_easy_rows_keep_their_share_of_the_weight_in_a_draw():
    drawn = draw(ROWS, LOGITS, 40, seed=0)
    is_easy = [int(text.headline) < 80 for text in drawn.texts]
    assert sum(is_easy) == 20
    assert np.average(is_easy, weights=drawn.weights[:, 0]) == pytest.approx(0.8)


def test_a_draw_of_more_rows_than_there_are_is_refused():
    with pytest.raises(InputError, match="draws 101 rows, and the data has 100"):
        draw(ROWS, LOGITS, 101, seed=0)


def test_a_row_counts_for_more_when_its_names_point_the_other_way():
    texts = ["sydney man waits", "ottawa man waits"] * 100
    is_satire = (np.arange(200) % 2 == 0) != (np.arange(200) % 5 == 0)
    model = NameModel(examples_of(texts, is_satire), {"sydney", "ottawa"})
    against_type = model.training_surprise[np.arange(200) % 5 == 0]
    assert against_type.sum() == pytest.approx(model.training_surprise.sum() / 2, rel=0.1)

    usual, unusual = model.surprise(examples_of(["sydney rain"] * 2, [True, False]))
    assert unusual > 3 * usual
