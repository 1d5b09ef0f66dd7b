"""The CPU path: int8 in ONNX Runtime, on texts of one length at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from newsieve.features.arrays import Floats, Indices, Ints
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.manifest import HEADS
from newsieve.models.onnx_session import open_session

# Enough to fill the matrix units, and few enough that activations stay in the cache.
TOKEN_BUDGET = 384


class CpuEncoder:
    def __init__(self, folder: Path) -> None:
        self._config = EncoderConfig.read(folder)
        self._stages = [
            open_session(folder / f"stage{index}.onnx") for index in range(len(self._config.stages))
        ]

    def __call__(self, tokens: Tokens) -> Floats:
        """The [texts, heads] log-odds."""
        stage_logits = np.zeros((len(self._stages), len(tokens.lengths), len(HEADS)), np.float32)
        for length, rows in _by_length(tokens.lengths):
            given = tokens.ids[tokens.starts[rows, None] + np.arange(length)]
            for index in range(len(self._stages)):
                given, logits = self._run(index, given)
                stage_logits[index, rows] = logits
                if index == len(self._config.exits):
                    break
                unsettled = self._config.exits[index].say(logits) < 1
                rows, given = rows[unsettled], given[unsettled]
                if not len(rows):
                    break
        return self._config.blend(list(stage_logits))

    def _run(self, stage: int, given: np.ndarray) -> list[np.ndarray]:
        step = max(1, TOKEN_BUDGET // given.shape[1])
        answers = [
            self._stages[stage].run(None, {"given": given[start : start + step]})
            for start in range(0, len(given), step)
        ]
        if len(answers) == 1:
            return list(answers[0])
        return [np.concatenate(parts) for parts in zip(*answers, strict=True)]


def _by_length(lengths: Ints) -> Iterator[tuple[int, Indices]]:
    for length in set(lengths.tolist()):
        yield length, np.flatnonzero(lengths == length)
