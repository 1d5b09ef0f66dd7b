"""How models of text with pictures are trained."""

from dataclasses import dataclass
from pathlib import Path

from newsieve.models.network import Device
from newsieve.models.vilbert.config import SIZES, RegionConfig, RegionKind, Size


@dataclass(frozen=True)
class PairSettings:
    size: str | Size = "small"
    regions: RegionKind | RegionConfig = "grid"
    epochs: int = 6
    device: Device = "cpu"
    checkpoint: Path | None = None
    """Pretrained ViLBERT weights, in the published key layout, to start from."""
    frozen_text: bool = False
    seed: int = 0

    @property
    def shape(self) -> Size:
        return SIZES[self.size] if isinstance(self.size, str) else self.size

    @property
    def region_config(self) -> RegionConfig:
        return RegionConfig(kind=self.regions) if isinstance(self.regions, str) else self.regions
