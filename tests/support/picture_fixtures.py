import pytest


@pytest.fixture(scope="session")
def pair_settings(tmp_path_factory):
    from support.picture_parts import tiny_settings

    return tiny_settings(tmp_path_factory.mktemp("pretrained"), epochs=1)


@pytest.fixture(scope="session")
def vilbert_bundle(tmp_path_factory, pair_settings):
    """`compact`, with a tiny ViLBERT for the `false` head."""
    from newsieve.models.bundle import Bundle, write_bundle
    from newsieve.training.pictures.vilbert_part import train_vilbert
    from support.picture_parts import agreement_rows, is_false

    folder = tmp_path_factory.mktemp("vilbert")
    rows = agreement_rows(16)
    train_vilbert(rows, is_false(rows), [], "false", folder / "part", pair_settings)
    compact = Bundle.open("compact")
    parts = {**compact.parts, "vilbert": folder / "part"}
    return write_bundle(folder / "bundle", compact.manifest, parts)
