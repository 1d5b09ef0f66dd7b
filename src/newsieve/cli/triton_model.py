"""Triton's way in: every model.py of `triton_models/` is this class.

Triton batches only along a first axis that all tensors share, so on the wire each packed array
has a leading axis of one.
"""

import json
import os
from typing import Any

import numpy as np
import triton_python_backend_utils as pb_utils

from newsieve.models.bundle import Bundle
from newsieve.models.known_answer import FINGERPRINT, KNOWN_ANSWER, NETWORK_RAISED, RECEIPT
from newsieve.models.network import Device, Tensors
from newsieve.models.served import Outcome, ServedNetwork
from newsieve.schemas.errors import needs_extra


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        bundle = Bundle.open(os.environ.get("NEWSIEVE_BUNDLE", "compact"))
        cores = len(os.sched_getaffinity(0))
        self._network = ServedNetwork(args["model_name"], bundle, _claim_device(args), cores)

    def execute(self, requests: list[Any]) -> list[Any]:
        responses = [self._answer_at_once(request) for request in requests]
        waiting = [place for place, response in enumerate(responses) if response is None]
        try:
            outcomes = self._network.answer([_inputs(requests[place]) for place in waiting])
        except Exception as error:
            # After a CUDA fault only a new process can use the GPU.
            pb_utils.Logger.log_error(f"The network no longer works: {error!r}")
            os._exit(1)
        for place, outcome in zip(waiting, outcomes, strict=True):
            responses[place] = _response(requests[place], outcome)
        return responses

    def _answer_at_once(self, request: Any) -> Any:
        """The response to a request that does not go to the network, else None."""
        known = self._network.known_answer
        fingerprint = json.loads(request.parameters()).get(FINGERPRINT)
        if not fingerprint:
            return _response(request, {KNOWN_ANSWER: known.encode()})
        if fingerprint != known.fingerprint:
            return _refusal(f"it has changed since it was checked, and now holds {known.bundle}")
        return None


def _claim_device(args: dict[str, str]) -> Device:
    if args["model_instance_kind"] != "GPU":
        return "cpu"
    with needs_extra("torch"):
        import torch
    torch.cuda.set_device(int(args["model_instance_device_id"]))
    return "cuda"


def _inputs(request: Any) -> Tensors:
    return {tensor.name(): tensor.as_numpy()[0] for tensor in request.inputs()}


def _response(request: Any, outcome: Outcome) -> Any:
    receipt = json.loads(request.parameters()).get(RECEIPT, 0)
    if isinstance(outcome, Exception):
        return _refusal(f"{receipt} {NETWORK_RAISED} {outcome!r}")
    outputs = {**outcome, RECEIPT: np.array([receipt], np.int64)}
    return pb_utils.InferenceResponse(
        [pb_utils.Tensor(name, np.ascontiguousarray(rows)[None]) for name, rows in outputs.items()]
    )


def _refusal(reason: str) -> Any:
    return pb_utils.InferenceResponse(error=pb_utils.TritonError(reason))
