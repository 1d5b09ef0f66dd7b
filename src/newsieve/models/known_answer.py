"""What a server shows to prove itself: which weights it holds, and a request with its answer."""

import io
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from newsieve.models.network import Tensors

# The words that a Triton client and the server's adapter share.
KNOWN_ANSWER = "known_answer"
FINGERPRINT = "fingerprint"
RECEIPT = "receipt"
NETWORK_RAISED = "the network raised"

# The answer comes from the int8 CPU path, and a GPU computes in bf16. Corrupt tensors miss by more.
ABSOLUTE_TOLERANCE = 0.25
RELATIVE_TOLERANCE = 0.1


@dataclass(frozen=True)
class KnownAnswer:
    bundle: str
    part_digest: str
    fingerprint: str
    """Of all that the check covers. A server refuses requests from a client that saw another."""
    inputs: Tensors
    outputs: Tensors

    def matches(self, outputs: Tensors) -> bool:
        return all(
            name in outputs and _mostly_agree(outputs[name], expected)
            for name, expected in self.outputs.items()
        )

    def encode(self) -> NDArray[np.uint8]:
        """As an npz archive, whose checksums show damage on the way."""
        arrays = {"about": np.array([self.bundle, self.part_digest, self.fingerprint])}
        arrays |= {f"in.{name}": array for name, array in self.inputs.items()}
        arrays |= {f"out.{name}": array for name, array in self.outputs.items()}
        archive = io.BytesIO()
        np.savez(archive, **arrays)  # type: ignore[arg-type]
        return np.frombuffer(archive.getvalue(), np.uint8)

    @classmethod
    def decode(cls, encoded: NDArray[np.uint8]) -> "KnownAnswer | None":
        """None if the bytes were damaged."""
        try:
            arrays = dict(np.load(io.BytesIO(encoded.tobytes()), allow_pickle=False))
        except (BadZipFile, ValueError):
            return None
        bundle, digest, fingerprint = arrays["about"].tolist()
        return cls(bundle, digest, fingerprint, _under("in.", arrays), _under("out.", arrays))


def _mostly_agree(given: NDArray[Any], expected: NDArray[Any]) -> bool:
    """Not in every row: rounding can move an item that lies right at an early exit much further."""
    if given.shape != expected.shape:
        return False
    close = np.isclose(given, expected, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True)
    return bool(close.reshape(len(close), -1).all(axis=1).mean() > 0.5)


def _under(prefix: str, arrays: Tensors) -> Tensors:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
