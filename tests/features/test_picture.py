import base64
import contextlib
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from newsieve.features.picture import picture_bytes, read_picture
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import PICTURE_BYTES
from support.picture_samples import encoded, scene

PIXELS = scene(width=96, height=64)
IMAGE = Image.fromarray(PIXELS)
GREY = np.asarray(IMAGE.convert("L"))
SECOND_FRAME = {"save_all": True, "append_images": [Image.new("RGB", IMAGE.size)]}
FORMS = {
    "jpeg": encoded(IMAGE, quality=95),
    "progressive": encoded(IMAGE, quality=95, progressive=True),
    "cmyk": encoded(IMAGE.convert("CMYK"), quality=95),
    "mpo": encoded(IMAGE, "MPO", quality=95, **SECOND_FRAME),
    "png": encoded(IMAGE, "PNG"),
    "opaque alpha": encoded(IMAGE.convert("RGBA"), "PNG"),
    "palette": encoded(IMAGE.quantize(), "PNG"),
    "animated gif": encoded(IMAGE, "GIF", **SECOND_FRAME),
    "webp": encoded(IMAGE, "WEBP", quality=95),
    "avif": encoded(IMAGE, "AVIF", quality=95, speed=10),
    "bmp": encoded(IMAGE, "BMP"),
    "tiff": encoded(IMAGE, "TIFF"),
}


def distance(pixels, expected):
    assert pixels.dtype == np.uint8
    assert pixels.shape == (*expected.shape[:2], 3)
    return np.abs(pixels - expected.astype(float)).mean()


@pytest.mark.parametrize("form", FORMS)
def test_every_ordinary_form_gives_the_same_picture(form):
    assert distance(read_picture(FORMS[form]).pixels, PIXELS) < 4


@pytest.mark.parametrize(("format", "kind"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_sixteen_bits_are_scaled_not_clipped(format, kind):
    deep = (GREY.astype(np.uint16) * 257).astype(kind)
    assert distance(read_picture(encoded(deep, format)).pixels, GREY[..., None]) < 1


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_what_is_transparent_becomes_white(mode):
    assert (read_picture(encoded(Image.new(mode, (8, 8)), "PNG")).pixels == 255).all()


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "PNG"])
def test_a_picture_is_turned_as_its_exif_says(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = encoded(np.rot90(PIXELS), format, exif=exif, quality=95)
    assert distance(read_picture(sideways).pixels, PIXELS) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_large_picture_is_reduced_in_proportion(format):
    height, width, _ = read_picture(encoded(Image.new("RGB", (6000, 300)), format)).pixels.shape
    assert 1000 <= width <= 2048
    assert width / height == pytest.approx(20, rel=0.02)


@pytest.mark.parametrize("quality", [25, 50, 75, 95])
def test_the_quality_of_a_jpeg_is_read_from_its_table(quality):
    assert read_picture(encoded(IMAGE, quality=quality)).jpeg_quality == pytest.approx(
        quality, 0.02
    )


@pytest.mark.parametrize("side", [8000, 11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    png = FORMS["png"]
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(InputError, match="60 megapixels"):
        read_picture(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_too_many_bytes_are_refused():
    with pytest.raises(InputError, match="20 MB"):
        read_picture(FORMS["jpeg"] + bytes(PICTURE_BYTES))


@pytest.mark.parametrize("form", ["jpeg", "png", "webp"])
def test_a_picture_cut_short_says_so(form):
    with pytest.raises(InputError, match="cut short"):
        read_picture(FORMS[form][: len(FORMS[form]) // 2])


@given(st.sampled_from(sorted(FORMS)), st.integers(30, 900), st.binary(min_size=1, max_size=8))
def test_damage_anywhere_gives_pixels_or_an_input_error(form, place, junk):
    with contextlib.suppress(InputError):
        pixels = read_picture(FORMS[form][:place] + junk + FORMS[form][place + len(junk) :]).pixels
        assert pixels.dtype == np.uint8
        assert pixels.shape[2] == 3


@given(st.binary(max_size=200))
def test_base64_is_read_as_people_write_it(data):
    plain = base64.b64encode(data).decode()
    wrapped, url_safe = base64.encodebytes(data).decode(), base64.urlsafe_b64encode(data).decode()
    for content in (plain, plain.rstrip("="), wrapped, url_safe, plain.replace("=", "%3D")):
        assert picture_bytes(f"DATA:image/png;BASE64,{content}") == data


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_a_path_is_never_read(tmp_path, prefix):
    (tmp_path / "a.jpg").write_bytes(FORMS["jpeg"])
    with pytest.raises(InputError, match="neither"):
        picture_bytes(f"{prefix}{tmp_path / 'a.jpg'}")
