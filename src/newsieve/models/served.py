"""A network as a server runs it: several clients' requests at once, each failing alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import numpy as np

from newsieve.models.bundle import Bundle
from newsieve.models.known_answer import KnownAnswer
from newsieve.models.network import NETWORKS, Device, Network, Tensors, load_network

Outcome = Tensors | Exception


def networks_of(bundle: Bundle) -> list[str]:
    """The topic scorer needs no part: it can take its models from the stream."""
    return [name for name in NETWORKS if name in bundle.parts or name == "topics"]


class ServedNetwork:
    """`known_answer` is there even if the bundle lacks this network, so that a client is told."""

    def __init__(self, name: str, bundle: Bundle, device: Device, cores: int) -> None:
        digest = bundle.part_digest(name)
        fingerprint = f"{digest} {device} newsieve {version('newsieve')} numpy {np.__version__}"
        sample: Tensors = {}
        expected: Tensors = {}
        if name in networks_of(bundle):
            reference = load_network(name, bundle, "cpu")
            sample = reference.sample()
            expected = reference(sample)
            self._network = reference if device == "cpu" else load_network(name, bundle, device)
        self.known_answer = KnownAnswer(bundle.version, digest, fingerprint, sample, expected)
        # A GPU wants one large batch. On the CPU a network uses only the thread that calls it.
        self._lanes = cores if device == "cpu" else 1
        self._threads = ThreadPoolExecutor(self._lanes)

    def answer(self, requests: Sequence[Tensors]) -> list[Outcome]:
        """One outcome for each request. Raises if the fault lies with the network itself."""
        share = max(1, -(-len(requests) // self._lanes))
        groups = [requests[start : start + share] for start in range(0, len(requests), share)]
        run = self._threads.map if len(groups) > 1 else map
        return [outcome for group in run(self._answer_group, groups) for outcome in group]

    def _answer_group(self, requests: Sequence[Tensors]) -> Sequence[Outcome]:
        try:
            return run_joined(self._network, requests)
        except Exception as error:
            if len(requests) > 1:
                return [self._answer_group([request])[0] for request in requests]
            # A lost GPU fails every request. Blaming the items would dead-letter the whole stream.
            self._network(self.known_answer.inputs)
            return [error]


def run_joined(network: Network, requests: Sequence[Tensors]) -> list[Tensors]:
    """Run the requests as one batch, and give each its own rows."""
    if len(requests) == 1:
        return [network(requests[0])]
    outputs = network({name: np.concatenate([r[name] for r in requests]) for name in requests[0]})
    ends = np.cumsum([len(request["lengths"]) for request in requests])
    return [
        {name: rows[start:end] for name, rows in outputs.items()}
        for start, end in zip([0, *ends], ends, strict=False)
    ]
