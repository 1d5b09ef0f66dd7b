"""Where the networks run: the protocol, and the back end that runs them in this process."""

from threading import Lock
from typing import Protocol

from newsieve.models.bundle import Bundle
from newsieve.models.network import Device, Network, Tensors, load_network


class Backend(Protocol):
    """Synchronous, and safe to call from several threads."""

    def run(self, network: str, inputs: Tensors) -> Tensors:
        """Raises `UnavailableError` when trying again later may work."""

    def check(self) -> None:
        """Return if the back end can serve now; else raise the reason."""

    def close(self) -> None: ...


class LocalBackend:
    """Loads each network when it is first needed."""

    def __init__(self, bundle: Bundle, device: Device = "cpu") -> None:
        self._bundle = bundle
        self._device: Device = device
        self._networks: dict[str, Network] = {}
        self._loading = Lock()

    def run(self, network: str, inputs: Tensors) -> Tensors:
        if network not in self._networks:
            with self._loading:
                if network not in self._networks:
                    self._networks[network] = load_network(network, self._bundle, self._device)
        return self._networks[network](inputs)

    def check(self) -> None:
        """A back end in this process is always there."""

    def close(self) -> None:
        self._networks.clear()
