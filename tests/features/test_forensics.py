import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

from newsieve.features.copy_move import copied_share
from newsieve.features.ela import error_levels, resave
from newsieve.features.picture import read_picture
from newsieve.features.picture_measures import measure
from newsieve.models.ela.inputs import finder_inputs
from support.picture_samples import encoded, scene, with_copy


def test_error_levels_are_close_to_those_of_the_usual_pillow_recipe():
    image = Image.fromarray(scene())
    usual = ImageChops.difference(image, Image.open(io.BytesIO(encoded(image, quality=90))))
    # The two encoders round differently, so single pixels differ.
    ours, theirs = error_levels(scene()).ravel(), np.asarray(usual).ravel()
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.1)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.7


def test_a_fresh_region_has_higher_error_levels_than_its_saved_host():
    spliced = resave(scene(), 90).copy()
    spliced[:64, :64] = scene(1)[:64, :64]
    levels = error_levels(spliced)
    assert levels[:64, :64].mean() > 3 * levels[64:].mean()


@given(st.integers(1, 40), st.integers(1, 40))
def test_a_picture_of_any_size_can_be_measured(width, height):
    measures = measure(read_picture(encoded(scene(0, width, height), "PNG")))
    assert 0 <= measures.mean_error <= measures.peak_error <= 255


@pytest.mark.parametrize("last_save", [{"format": "PNG"}, {"quality": 95}])
@pytest.mark.parametrize("quality", [10, 25])
def test_a_coarse_save_is_still_seen_after_a_fine_one(quality, last_save):
    picture = read_picture(encoded(resave(scene(), quality), **last_save))
    assert measure(picture).quality == pytest.approx(quality, abs=2)


def test_a_picture_never_saved_as_jpeg_has_no_quality():
    assert measure(read_picture(encoded(scene(), "PNG"))).quality is None


def matches_in(pixels):
    return finder_inputs(pixels).matches


def test_a_copy_and_its_original_are_found_after_a_resave():
    best, _, _ = matches_in(resave(with_copy(scene()), 90))
    assert min(best[17:21, 23:28].mean(), best[3:7, 4:9].mean()) > 0.45
    assert best[2:8, 20:30].mean() < 0.3


def test_neither_a_plain_scene_nor_a_tiled_one_counts_as_copied():
    tiled = np.tile(scene(0, 32, 24), (8, 8, 1))
    assert copied_share(matches_in(with_copy(scene()))) > 0.05
    assert copied_share(matches_in(scene())) == 0
    assert copied_share(matches_in(tiled)) == 0
    assert copied_share(matches_in(np.zeros((64, 64, 3), np.uint8))) == 0
