"""The splice finder as a `Network`, in ONNX Runtime."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import expit

from newsieve.features.arrays import Floats
from newsieve.features.copy_move import copied_share
from newsieve.features.picture import Pixels
from newsieve.models.bundle import Bundle
from newsieve.models.ela.inputs import finder_inputs
from newsieve.models.ela.request import pack, pictures_of
from newsieve.models.network import Device, Tensors
from newsieve.models.onnx_session import open_session
from newsieve.schemas.errors import check_format

FORMAT_VERSION = 1
GRAPH = "finder.onnx"
_HEAT_SIZE = (64, 64)


class ElaNetwork:
    """Gives each picture's calibrated `logit`, its `heat` map and its `copied` share."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / GRAPH)
        check_format(folder, self._session.get_modelmeta().version, FORMAT_VERSION)

    def __call__(self, inputs: Tensors) -> Tensors:
        results = [self._examine(pixels) for pixels in pictures_of(inputs)]
        columns = (np.array(column, np.float32) for column in zip(*results, strict=True))
        return dict(zip(("logit", "heat", "copied"), columns, strict=True))

    def sample(self) -> Tensors:
        return pack([np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)])

    def _examine(self, pixels: Pixels) -> tuple[float, Floats, float]:
        planes, matches = finder_inputs(pixels)
        logit, blocks = self._session.run(None, {"planes": planes[None], "matches": matches[None]})
        heat = Image.fromarray(expit(blocks[0])).resize(_HEAT_SIZE, Image.Resampling.BILINEAR)
        return logit[0], np.asarray(heat), copied_share(matches)


def load(bundle: Bundle, device: Device) -> ElaNetwork:
    """On the CPU whatever the device: the JPEG pass and the search for copies are there anyway."""
    return ElaNetwork(bundle.parts["ela"])
