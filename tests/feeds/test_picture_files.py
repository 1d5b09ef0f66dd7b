import os

import pytest

from newsieve.features.picture import picture_bytes
from newsieve.feeds.picture_files import embed_picture
from newsieve.schemas import Item, LabelledItem
from newsieve.schemas.limits import PICTURE_BYTES
from support.picture_samples import encoded, scene


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"])
def test_a_path_becomes_the_same_bytes_whatever_the_file_is_called(tmp_path, format):
    data = encoded(scene(0, 16, 16), format)
    (tmp_path / "a b.dat").write_bytes(data)
    for name in ("a b.dat", str(tmp_path / "a b.dat"), (tmp_path / "a b.dat").as_uri()):
        item = LabelledItem(text="a headline", image=name, label="news")
        embedded = embed_picture(item, tmp_path)
        assert embedded.image.startswith(f"data:image/{format.lower()};")
        assert picture_bytes(embedded.image) == data
        assert (embedded.id, embedded.label) == (item.id, "news")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("gone.jpg", "no such file"),
        ("pipe.jpg", "no such file"),
        ("nul\0.jpg", "no such file"),
        ("x" * 5000, ""),
        ("secret.txt", "not a JPEG"),
        ("huge.jpg", "20 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_path_costs_only_the_picture(tmp_path, name, reason):
    (tmp_path / "secret.txt").write_text("a password")
    (tmp_path / "huge.jpg").touch()
    os.truncate(tmp_path / "huge.jpg", PICTURE_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.jpg")
    item = embed_picture(Item(text="a headline", image=name), tmp_path)
    assert (item.text, item.image) == ("a headline", None)
    assert reason in item.image_skipped


@pytest.mark.parametrize("image", [None, "HTTPS://example.com/a.jpg", "data:image/png;base64,AA"])
def test_links_and_data_uris_are_left_alone(tmp_path, image):
    item = Item(text="a headline", image=image)
    assert embed_picture(item, tmp_path) is item
