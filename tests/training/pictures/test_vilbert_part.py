from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file

from newsieve.features.picture import picture_bytes, read_picture
from newsieve.models.vilbert.request import pack, thumbnail
from newsieve.models.vilbert.serving import VilbertNetwork
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.training.pictures.vilbert_part import train_vilbert
from support.picture_parts import agreement_rows, is_false

ROWS = agreement_rows(24)


@pytest.mark.parametrize(("head", "column", "frozen"), [("satire", 0, False), ("false", 1, True)])
def test_the_written_part_scores_as_the_trained_model_did(
    tmp_path, pair_settings, head, column, frozen
):
    held_out = agreement_rows(6, seed=1)
    unreadable = [Item(text="no picture"), Item(text="broken", image="data:,junk")]
    settings = replace(pair_settings, frozen_text=frozen)
    logits = train_vilbert(ROWS, is_false(ROWS), unreadable + held_out, head, tmp_path, settings)

    thumbnails = [thumbnail(read_picture(picture_bytes(row.image)).pixels) for row in held_out]
    served = VilbertNetwork(tmp_path, "cpu")(pack([row.text for row in held_out], thumbnails))
    assert np.isnan(logits[:2]).all()
    assert served["logits"][:, column] == pytest.approx(logits[2:], abs=0.01)
    assert np.isnan(served["logits"][:, 1 - column]).all()
    stored = load_file(tmp_path / head / "weights.safetensors")
    assert any(key.startswith("text.") for key in stored) is not frozen


def test_rows_without_pictures_are_a_clear_error(tmp_path, pair_settings):
    rows = [Item(text=row.text) for row in ROWS]
    with pytest.raises(InputError, match="readable picture"):
        train_vilbert(rows, is_false(ROWS), [], "false", tmp_path, pair_settings)
