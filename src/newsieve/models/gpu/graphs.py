"""CUDA graphs: a whole network launched by one call, where eager torch would make hundreds."""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor

from newsieve.schemas.errors import SettingsError

Arrays = Sequence[NDArray[Any]]

# CUDA allows a process to record one graph at a time.
_RECORDING = Lock()


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class Graphs:
    """A function, recorded for each example's shapes. Threads may replay it at the same time.

    Give the largest example first, so that the others fit in the memory that it leaves.
    """

    def __init__(self, function: Callable[..., Tensor], examples: Iterable[Arrays]) -> None:
        self._stream = torch.cuda.Stream()
        self._stream.wait_stream(torch.cuda.current_stream())
        self._pool = torch.cuda.graph_pool_handle()
        self._queueing = Lock()
        # The graphs point into the function's weights, which must live as long as they do.
        self._function = function
        with _RECORDING, torch.cuda.stream(self._stream):
            self._graphs = {_shapes(example): self._record(example) for example in examples}

    def replay(self, calls: Iterable[Arrays]) -> list[NDArray[Any]]:
        """Each call's output. All are queued before any is awaited, so the GPU never idles."""
        with torch.cuda.stream(self._stream):
            outputs = [self._queue(arrays) for arrays in calls]
        self._stream.record_event().synchronize()
        return [output.numpy() for output in outputs]

    def _queue(self, arrays: Arrays) -> Tensor:
        graph, inputs, output = self._graphs[_shapes(arrays)]
        pinned = [torch.from_numpy(array).pin_memory() for array in arrays]
        # The graphs share their memory: no other may be queued before this output's copy is.
        with self._queueing:
            for on_device, on_host in zip(inputs, pinned, strict=True):
                on_device.copy_(on_host, non_blocking=True)
            graph.replay()
            return output.to("cpu", non_blocking=True)

    def _record(self, example: Arrays) -> _Graph:
        inputs = [torch.from_numpy(array).cuda() for array in example]
        # Kernels are compiled and chosen on first use, which cannot be recorded.
        self._function(*inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            output = self._function(*inputs)
        return _Graph(graph, inputs, output)


def require_gpu() -> None:
    if not torch.cuda.is_available() or not torch.cuda.is_bf16_supported(including_emulation=False):
        raise SettingsError(
            "torch finds no NVIDIA GPU with bf16 (Ampere or later). Use --device cpu."
        )


def _shapes(arrays: Arrays) -> tuple[tuple[int, ...], ...]:
    return tuple(array.shape for array in arrays)
