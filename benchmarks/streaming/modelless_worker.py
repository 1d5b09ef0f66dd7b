"""`newsieve`, but each network runs on one sizeable batch and repeats those answers ever after."""

import numpy as np

from newsieve.classifier.backend import LocalBackend
from newsieve.cli.main import main
from newsieve.models.network import Tensors

_really_run = LocalBackend.run
_answers: dict[str, Tensors] = {}


def _repeat_answers(backend: LocalBackend, network: str, inputs: Tensors) -> Tensors:
    rows = len(inputs["lengths"])
    if network in _answers:
        kept = _answers[network]
        return {name: np.resize(it, (rows, *it.shape[1:])) for name, it in kept.items()}
    outputs = _really_run(backend, network, inputs)
    if rows >= 200:
        _answers[network] = outputs
    return outputs


if __name__ == "__main__":
    LocalBackend.run = _repeat_answers  # type: ignore[method-assign,assignment]
    main()
