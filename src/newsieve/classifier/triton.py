"""The back end that runs the networks in a Triton server."""

import re
import secrets
import time
from threading import BoundedSemaphore

import numpy as np
from tritonclient import grpc
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from newsieve.models.bundle import Bundle
from newsieve.models.known_answer import (
    FINGERPRINT,
    KNOWN_ANSWER,
    NETWORK_RAISED,
    RECEIPT,
    KnownAnswer,
)
from newsieve.models.network import NETWORKS, Tensors
from newsieve.models.served import networks_of
from newsieve.schemas.errors import SettingsError, UnavailableError

REQUESTS_IN_FLIGHT = 8
SHORTEST_DEADLINE_S = 10.0
LONGEST_DEADLINE_S = 600.0
_LIVENESS_DEADLINE_S = 4.0

_NUMPY_HINT = "Triton 2.51 corrupts tensors under numpy 2: give it numpy<2."
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # By default gRPC backs off for up to two minutes, long after a restarted server is ready.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # A proxy that is set for the web must not see the items.
    ("grpc.enable_http_proxy", 0),
]


class TritonBackend:
    """Uses a network only once the server has shown that it holds this bundle's weights for it.

    Whatever is the server's fault raises `UnavailableError`, so that a worker waits for it to be
    mended. Only a request on which the network itself raised gives a `RuntimeError`.
    """

    def __init__(self, address: str, bundle: Bundle) -> None:
        if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", address):
            raise SettingsError(
                f"--triton {address}: give the HOST:PORT of Triton's gRPC service, "
                "such as 127.0.0.1:8001."
            )
        self._address = address
        self._bundle = bundle
        self._client = grpc.InferenceServerClient(address, channel_args=_CHANNEL)
        self._in_flight = BoundedSemaphore(REQUESTS_IN_FLIGHT)
        self._fingerprints: dict[str, str] = {}
        self._deadlines_s = dict.fromkeys(NETWORKS, SHORTEST_DEADLINE_S)

    def run(self, network: str, inputs: Tensors) -> Tensors:
        return self._infer(network, inputs, self._verified(network))

    def check(self) -> None:
        try:
            self._client.is_server_live(client_timeout=_LIVENESS_DEADLINE_S)
        except InferenceServerException as error:
            raise self._unavailable(error.message()) from error
        for network in networks_of(self._bundle):
            self._verified(network)

    def close(self) -> None:
        self._client.close()

    def _verified(self, network: str) -> str:
        """The server's fingerprint, after checking its weights and its answer to a sample."""
        if fingerprint := self._fingerprints.get(network):
            return fingerprint
        reply = self._infer(network, {"lengths": np.zeros(1, np.int32)}, fingerprint="")
        known = KnownAnswer.decode(reply[KNOWN_ANSWER])
        if known and known.part_digest != self._bundle.part_digest(network):
            raise self._unavailable(
                f"it holds the bundle {known.bundle}, whose {network} network is not that of "
                f"{self._bundle.version}. Start both with the same NEWSIEVE_BUNDLE."
            )
        if not (known and self._answers(network, known)):
            raise self._unavailable(f"its {network} network fails a known answer. {_NUMPY_HINT}")
        self._fingerprints[network] = known.fingerprint
        return known.fingerprint

    def _answers(self, network: str, known: KnownAnswer) -> bool:
        try:
            return known.matches(self._infer(network, known.inputs, known.fingerprint))
        except RuntimeError:
            return False

    def _infer(self, network: str, inputs: Tensors, fingerprint: str) -> Tensors:
        """Without a fingerprint, the reply is the server's known answer."""
        # After a model has stalled, Triton 2.51 can hand its late reply to the next request.
        receipt = secrets.randbits(63)
        with self._in_flight:
            started = time.monotonic()
            try:
                result = self._client.infer(
                    network,
                    [_on_the_wire(name, inputs) for name in inputs],
                    parameters={FINGERPRINT: fingerprint, RECEIPT: receipt},
                    client_timeout=self._deadlines_s[network],
                )
            except InferenceServerException as error:
                reason = error.message()
                if reason.startswith(f"{receipt} {NETWORK_RAISED}"):
                    reason = reason.removeprefix(f"{receipt} ")
                    raise RuntimeError(f"{network} in Triton: {reason}") from error
                raise self._unavailable(reason) from error
            finally:
                self._adapt_deadline(network, time.monotonic() - started)
        try:
            reply = {it.name: result.as_numpy(it.name)[0] for it in result.get_response().outputs}
        except ValueError as error:
            raise self._unavailable(f"it sent a damaged tensor. {_NUMPY_HINT}") from error
        if list(reply.pop(RECEIPT, ())) != [receipt]:
            raise self._unavailable("it sent the reply to another request.")
        return reply

    def _adapt_deadline(self, network: str, took_s: float) -> None:
        """With a fixed deadline, a large batch on a slow server would be tried again for ever."""
        deadline_s = max(SHORTEST_DEADLINE_S, 3 * took_s, 0.9 * self._deadlines_s[network])
        self._deadlines_s[network] = min(deadline_s, LONGEST_DEADLINE_S)

    def _unavailable(self, reason: str) -> UnavailableError:
        # It may come back as another server, which must be checked again.
        self._fingerprints.clear()
        return UnavailableError(f"Triton at {self._address} cannot serve: {reason}")


def _on_the_wire(name: str, inputs: Tensors) -> grpc.InferInput:
    array = inputs[name][None]
    tensor = grpc.InferInput(name, array.shape, np_to_triton_dtype(array.dtype))
    tensor.set_data_from_numpy(array)
    return tensor
