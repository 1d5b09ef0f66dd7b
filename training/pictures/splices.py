"""Makes forged and untouched pictures whose JPEG histories are drawn alike."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from newsieve.features.ela import resave
from newsieve.features.picture import Pixels
from newsieve.training.pictures.outlines import random_outline
from newsieve.training.pictures.photographs import Photograph

Size = tuple[int, int]
T = TypeVar("T")

_REAL_FORGERY_SHARE = 0.08
_GENERATED_FORGERY_SHARE = 0.6
_FONTS = [ImageFont.load_default(size) for size in (11, 15, 22, 32)]


class Layered(NamedTuple):
    """A picture, and a mask that is white on its pasted part."""

    image: Image.Image
    mask: Image.Image


class SpliceMaker:
    """Draws examples from untouched photographs and from real forgeries that have masks."""

    def __init__(self, photographs: Sequence[Photograph]) -> None:
        self._hosts = [_layered(each) for each in photographs if not each.tampered]
        self._forgeries = [_layered(each) for each in photographs if each.mask_path]
        self._objects = [
            Layered(image.crop(box), mask.crop(box))
            for image, mask in self._forgeries
            if (box := mask.getbbox())
        ]
        self._forgers_settings = [each.jpeg_settings() for each in photographs if each.tampered]

    def example(self, random: np.random.Generator, size: Size) -> tuple[Pixels, Pixels]:
        """Pixels and their mask, of this size; both are flipped and resaved at random."""
        draw = random.random()
        if draw < _REAL_FORGERY_SHARE:
            image, mask = _crop(random, _one_covering(random, self._forgeries, size), size)
        else:
            image, mask = _crop(random, _one_covering(random, self._hosts, size), size)
            if draw > 1 - _GENERATED_FORGERY_SHARE:
                for _ in range(random.choice([1, 2, 3], p=[0.85, 0.1, 0.05])):
                    _paste(random, self._cut_out(random, image), Layered(image, mask))
            if random.random() < 0.75:
                # Real forgeries bear their editor's JPEG tables. If nothing else did, the
                # network would learn the tables in place of the forgery.
                image = _one_of(random, self._forgers_settings).resave(image)
        return _publish(random, Layered(image, mask))

    def _cut_out(self, random: np.random.Generator, host: Image.Image) -> Layered:
        """A region of the host or of another picture, or an object that a forger once cut out."""
        draw = random.random()
        if draw < 0.2:
            return _reshape(random, _one_of(random, self._objects))
        donor = host if draw < 0.62 else _one_of(random, self._hosts).image
        side = np.sqrt(host.width * host.height * np.exp(random.uniform(-4.4, -1.2)))
        sides = side * np.exp(np.array([1, -1]) * random.normal(0, 0.25))
        width, height = np.clip(sides, 8, np.array(donor.size) * 0.8 + 8).astype(int).tolist()
        left, top = _corner(random, donor.size, (width, height))
        region = donor.crop((left, top, left + width, top + height))
        cut = Layered(region, random_outline(random, width, height))
        return _reshape(random, cut) if random.random() < 0.3 else cut


def _layered(photograph: Photograph) -> Layered:
    """In landscape, so that more pictures cover one size."""
    image = Image.fromarray(photograph.pixels())
    layers = (image, photograph.mask() or Image.new("L", image.size))
    if image.height > image.width:
        return Layered(*(layer.transpose(Image.Transpose.TRANSPOSE) for layer in layers))
    return Layered(*layers)


def _one_of(random: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def _one_covering(random: np.random.Generator, choices: Sequence[Layered], size: Size) -> Layered:
    while True:
        choice = _one_of(random, choices)
        if choice.image.width >= size[0] and choice.image.height >= size[1]:
            return choice


def _corner(random: np.random.Generator, outer: Size, inner: Size) -> tuple[int, int]:
    left, top = random.integers(np.maximum(np.subtract(outer, inner), 0), endpoint=True).tolist()
    return left, top


def _crop(random: np.random.Generator, whole: Layered, size: Size) -> Layered:
    left, top = _corner(random, whole.image.size, size)
    if random.random() < 0.7:
        # Most forgeries are saved on their host's block grid.
        left, top = left - left % 16, top - top % 16
    return Layered(*(layer.crop((left, top, left + size[0], top + size[1])) for layer in whole))


def _reshape(random: np.random.Generator, cut: Layered) -> Layered:
    if random.random() < 0.6:
        scales = np.exp(random.uniform(-0.7, 0.3) + random.normal(0, 0.08, 2))
        width, height = np.ceil(scales * cut.image.size).astype(int).tolist()
        cut = Layered(*(layer.resize((width, height)) for layer in cut))
    if random.random() < 0.25:
        angle = random.normal(0, 25)
        cut = Layered(*(layer.rotate(angle, Image.Resampling.BICUBIC, True) for layer in cut))
    if random.random() < 0.3:
        cut = Layered(*(layer.transpose(Image.Transpose.FLIP_LEFT_RIGHT) for layer in cut))
    if random.random() < 0.25:
        cut = Layered(
            ImageEnhance.Brightness(cut.image).enhance(random.uniform(0.8, 1.2)), cut.mask
        )
    return cut


def _paste(random: np.random.Generator, cut: Layered, host: Layered) -> None:
    outline = cut.mask
    if random.random() < 0.15:
        outline = outline.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 2)))
    corner = _corner(random, host.image.size, cut.image.size)
    host.image.paste(cut.image, corner, outline)
    host.mask.paste(255, corner, outline)


def _publish(random: np.random.Generator, picture: Layered) -> tuple[Pixels, Pixels]:
    """What the web does to forged and untouched pictures alike."""
    if random.random() < 0.15:
        larger = Layered(*(layer.resize(_enlarged(layer.size)) for layer in picture))
        picture = _crop(random, larger, picture.image.size)
    if random.random() < 0.15:
        _caption(random, picture)
    down, across = random.choice([1, -1], 2, p=[0.7, 0.3])
    pixels, mask = (np.asarray(layer)[::down, ::across] for layer in picture)
    if random.random() < 0.3:
        pixels = pixels[..., random.permutation(3)]
    if random.random() < 0.9:
        subsampling = "420" if random.random() < 0.85 else "444"
        pixels = resave(pixels, round(random.triangular(40, 88, 99)), subsampling)
    return pixels, mask


def _enlarged(size: Size) -> Size:
    return size[0] * 9 // 8 + 1, size[1] * 9 // 8 + 1


def _caption(random: np.random.Generator, picture: Layered) -> None:
    """Lettering, bare or on a bar, is an edit that deceives nobody."""
    font = _one_of(random, _FONTS)
    width, height = picture.image.size
    left, top = _corner(random, (width // 2, height), (0, 24))
    colour = _one_of(random, ["white", "white", "black", "yellow", "red"])
    if random.random() < 0.5:
        bar = (left * int(random.integers(2)), top, width, top + int(random.integers(20, 48)))
        picture.image.paste(tuple(random.integers(256, size=3).tolist()), bar)
        picture.mask.paste(0, bar)
    letters = "".join(random.choice(list("eeettaaoinsrhld   NEWS"), random.integers(4, 20)))
    ImageDraw.Draw(picture.image).text((left + 4, top), letters, colour, font)
