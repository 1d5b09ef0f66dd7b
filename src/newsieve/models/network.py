"""The one interface between the classifier and a network, wherever that network runs."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from newsieve.models.bundle import Bundle

Tensors = Mapping[str, NDArray[Any]]
Device = Literal["cpu", "cuda"]

# Each is a bundle part, a Triton model, and a package here with a `serving` module.
NETWORKS = ("bert", "topics", "ela", "vilbert")


class Network(Protocol):
    """Packed arrays in, one row per item out. Threads may call it at the same time.

    The input `lengths` has one entry per item. Joining two requests' inputs along their first
    axis gives a valid request, which is how Triton batches them. An item's row never depends on
    its neighbours.
    """

    def __call__(self, inputs: Tensors) -> Tensors: ...

    def sample(self) -> Tensors:
        """A small, fixed request, for warming up and for checking a server's answer."""


def load_network(name: str, bundle: Bundle, device: Device = "cpu") -> Network:
    # Imported late, so that a network that is never used costs no start-up time.
    network: Network = import_module(f"newsieve.models.{name}.serving").load(bundle, device)
    return network
