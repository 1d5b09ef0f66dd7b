"""A picture as regions: ResNet features, pooled over a grid or over a detector's boxes."""

from typing import NamedTuple

import torch
import transformers
from torch import Tensor

from newsieve.features.picture import Pixels
from newsieve.models.bert.pretrained import fetch
from newsieve.models.network import Device
from newsieve.models.vilbert.config import RegionConfig

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class Regions(NamedTuple):
    features: Tensor
    """[pictures, regions, features]. The first region is the mean of the others."""
    boxes: Tensor
    """[pictures, regions, 5]: left, top, right, bottom and area, as shares of the picture."""


class RegionExtractor:
    def __init__(self, config: RegionConfig, grid_side: int, device: Device) -> None:
        self._device = device
        self._backbone = fetch(transformers.ResNetModel, config.backbone)
        self._backbone.to(device, memory_format=torch.channels_last)
        steps = torch.arange(grid_side, device=device) / grid_side
        top_left = torch.cartesian_prod(steps, steps).flip(1)
        self._grid = torch.cat([top_left, top_left + 1 / grid_side], dim=1)
        self._detector = None
        if config.kind == "detector":
            from newsieve.models.vilbert.detector import Detector

            self._detector = Detector(config.detector, device)

    @torch.no_grad()
    def __call__(self, thumbnails: Pixels) -> Regions:
        mean, deviation = torch.tensor([_IMAGENET_MEAN, _IMAGENET_DEVIATION], device=self._device)
        scaled = (torch.tensor(thumbnails, device=self._device) / 255 - mean) / deviation
        pictures = scaled.permute(0, 3, 1, 2)
        if self._detector:
            corners = self._detector.corners(pictures, len(self._grid))
        else:
            corners = self._grid.expand(len(pictures), -1, -1)
        return pool_regions(self._backbone(pictures).last_hidden_state, corners)


def pool_regions(feature_maps: Tensor, corners: Tensor) -> Regions:
    """Each box's mean feature, with every cell of the map weighted by its overlap with the box."""
    left, top, right, bottom = corners.unbind(-1)
    rows = _overlaps(top, bottom, feature_maps.shape[2])
    columns = _overlaps(left, right, feature_maps.shape[3])
    weights = (rows[..., :, None] * columns[..., None, :]).flatten(2)
    features = weights @ feature_maps.flatten(2).mT
    boxes = torch.cat([corners, ((right - left) * (bottom - top))[..., None]], dim=-1)
    whole = boxes.new_tensor([0, 0, 1, 1, 1]).expand(len(boxes), 1, -1)
    return Regions(
        torch.cat([features.mean(dim=1, keepdim=True), features], dim=1),
        torch.cat([whole, boxes], dim=1),
    )


def _overlaps(starts: Tensor, ends: Tensor, cells: int) -> Tensor:
    edges = torch.linspace(0, 1, cells + 1, device=starts.device)
    inside = edges.clamp(starts[..., None], ends[..., None]).diff()
    return inside / inside.sum(dim=-1, keepdim=True).clamp(min=1e-9)
