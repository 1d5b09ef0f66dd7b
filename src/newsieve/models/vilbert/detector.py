"""Boxes around a picture's objects, from a pretrained DETR."""

import re
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from transformers import DetrConfig, DetrForObjectDetection, PreTrainedConfig, ResNetConfig
from transformers.utils.hub import cached_file

from newsieve.models.network import Device

_SIDE = 448
_LAST_STAGE = {"out_features": ["stage4"]}
# DETR is published with a ResNet in timm's names, and timm would bring torchvision with it.
_TIMM_NAMES = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
    r"\.downsample\.0\.": ".shortcut.convolution.",
    r"\.downsample\.1\.": ".shortcut.normalization.",
    **{rf"model\.layer{n + 1}\.": f"model.encoder.stages.{n}.layers." for n in range(4)},
    **{rf"\.conv{n + 1}\.": f".layer.{n}.convolution." for n in range(3)},
    **{rf"\.bn{n + 1}\.": f".layer.{n}.normalization." for n in range(3)},
}


class Detector:
    def __init__(self, name: str, device: Device) -> None:
        published, _ = PreTrainedConfig.get_config_dict(name)
        published.pop("backbone", None)
        published.setdefault("backbone_config", ResNetConfig.from_dict(_LAST_STAGE))
        weights = load_file(Path(str(cached_file(name, "model.safetensors"))))
        self._model = DetrForObjectDetection.from_pretrained(
            None,
            config=DetrConfig(**published),
            state_dict={_without_timm(key): tensor for key, tensor in weights.items()},
        ).to(device)

    def corners(self, pictures: Tensor, count: int) -> Tensor:
        """Left, top, right and bottom, from 0 to 1, of each picture's likeliest objects."""
        found = self._model(functional.interpolate(pictures, _SIDE, mode="bilinear"))
        nothing = found.logits.softmax(dim=-1)[..., -1]
        likeliest = nothing.topk(count, largest=False).indices
        centres, sides = found.pred_boxes.take_along_dim(likeliest[..., None], dim=1).chunk(2, -1)
        return torch.cat([centres - sides / 2, centres + sides / 2], dim=-1).clamp(0, 1)


def _without_timm(key: str) -> str:
    for theirs, ours in _TIMM_NAMES.items():
        key = re.sub(theirs, ours, key)
    return key
