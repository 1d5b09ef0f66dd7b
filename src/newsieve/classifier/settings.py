"""How a `Classifier` is set up."""

from dataclasses import dataclass
from pathlib import Path

from newsieve.models.network import Device


@dataclass(frozen=True)
class ClassifierSettings:
    bundle: str | Path = "compact"
    triton: str | None = None
    """HOST:PORT of Triton's gRPC service. Without it the networks run in this process."""
    device: Device = "cpu"
    outlet_list: bool = True
    """Whether the shipped list of satirical outlets applies. `evaluate` turns it off."""
