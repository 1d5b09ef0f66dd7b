"""The CPU path: int8 in ONNX Runtime, on texts laid end to end."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from newsieve.features.arrays import Floats, Ints
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.manifest import HEADS
from newsieve.models.onnx_session import open_session

# Enough to fill the matrix units, and few enough that activations stay in the cache.
TOKENS_PER_CALL = 256
# Bounds the memory that is held between two stages.
TOKENS_AT_ONCE = 16 * TOKENS_PER_CALL


class CpuEncoder:
    def __init__(self, folder: Path) -> None:
        self._config = EncoderConfig.read(folder)
        self._stages = [
            _Stage(folder / f"stage{index}.onnx") for index in range(len(self._config.stages))
        ]

    def __call__(self, tokens: Tokens) -> Floats:
        """The [texts, heads] log-odds."""
        stage_logits = np.zeros((len(self._stages), len(tokens.lengths), len(HEADS)), np.float32)
        shortest_first = tokens.lengths.argsort()
        for run in _runs(tokens.lengths[shortest_first], TOKENS_AT_ONCE):
            rows = shortest_first[run]
            given: np.ndarray = tokens.take(rows).ids
            for index, stage in enumerate(self._stages):
                lengths = tokens.lengths[rows]
                given, logits = stage(given, lengths)
                stage_logits[index, rows] = logits
                if index == len(self._config.exits):
                    break
                unsettled = self._config.exits[index].say(logits) < 1
                rows, given = rows[unsettled], given[np.repeat(unsettled, lengths)]
                if not len(rows):
                    break
        return self._config.blend(list(stage_logits))


class _Stage:
    def __init__(self, graph: Path) -> None:
        self._session = open_session(graph)
        # A graph of format 1 has one input, [texts, length], so its texts must be equally long.
        self._mixes_lengths = len(self._session.get_inputs()) > 1

    def __call__(self, given: np.ndarray, lengths: Ints) -> list[np.ndarray]:
        """The tokens and log-odds after this stage, of texts that come shortest first."""
        answers, start = [], 0
        for run in _runs(lengths, TOKENS_PER_CALL, self._mixes_lengths):
            end = start + int(lengths[run].sum())
            answers.append(self._run(given[start:end], lengths[run]))
            start = end
        return [np.concatenate(parts) for parts in zip(*answers, strict=True)]

    def _run(self, given: np.ndarray, lengths: Ints) -> tuple[Floats, Floats]:
        if self._mixes_lengths:
            inputs = graph_inputs(given, lengths)
        else:
            inputs = {"given": given.reshape(len(lengths), -1, *given.shape[1:])}
        tokens, logits = self._session.run(None, inputs)
        return tokens.reshape(-1, tokens.shape[-1]), logits


def graph_inputs(given: np.ndarray, lengths: Ints) -> dict[str, np.ndarray]:
    """Attention works on a grid with a padded row for each text, and all else on tokens alone."""
    is_token = np.arange(lengths.max()) < lengths[:, None]
    return {
        "given": given,
        "is_token": is_token,
        "token_of_cell": is_token.cumsum().reshape(is_token.shape) - 1,
        "cell_of_token": np.flatnonzero(is_token),
    }


def _runs(ascending: Ints, most_cells: int, mixed: bool = True) -> Iterator[slice]:
    """Neighbours whose grid has at most that many cells."""
    start, lengths = 0, ascending.tolist()
    for place, length in enumerate(lengths[1:], 1):
        if (place + 1 - start) * length > most_cells or not (mixed or length == lengths[start]):
            yield slice(start, place)
            start = place
    if lengths:
        yield slice(start, len(lengths))
