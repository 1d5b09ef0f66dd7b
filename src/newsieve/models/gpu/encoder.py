"""The GPU path: a CUDA graph of the whole encoder for each size of slot, replayed on one stream."""

from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from newsieve.features.arrays import Floats
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.packed import PackedEncoder
from newsieve.models.gpu.slots import SLOT_TOKENS, Filled, fill_slots, slot_values
from newsieve.models.manifest import HEADS
from newsieve.schemas.errors import InputError, SettingsError

# CUDA allows a process to record one graph at a time.
_RECORDING = Lock()


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    given: Tensor
    stage_logits: Tensor


class GpuEncoder:
    """Answers as `CpuEncoder` does. Threads may call it at the same time.

    Every layer runs for every text, and the exits are blended afterwards: asking the host which
    texts may leave early would stall the GPU and split each graph.
    """

    def __init__(self, encoder: Encoder) -> None:
        if not torch.cuda.is_available() or not torch.cuda.is_bf16_supported(False):
            raise SettingsError(
                "torch finds no NVIDIA GPU with bf16 (Ampere or later). Use --device cpu."
            )
        self._config = encoder.config
        self._packed = PackedEncoder(encoder, "cuda")
        self._stream = torch.cuda.Stream()
        self._stream.wait_stream(torch.cuda.current_stream())
        self._queueing = Lock()
        pool = torch.cuda.graph_pool_handle()
        with _RECORDING, torch.cuda.stream(self._stream):
            # Largest first, so that the others fit in the memory that it leaves in the pool.
            self._graphs = {slot: self._record(slot, pool) for slot in reversed(SLOT_TOKENS)}

    def __call__(self, tokens: Tokens) -> Floats:
        """The [texts, heads] log-odds."""
        if not len(tokens.lengths):
            return np.zeros((0, len(HEADS)), np.float32)
        check_tokens(tokens, self._config)
        with torch.cuda.stream(self._stream):
            # Nothing here waits, so the host fills one slot while the GPU works on the last.
            answers = [(self._queue(filled), filled.texts) for filled in fill_slots(tokens)]
        self._stream.record_event().synchronize()
        stage_logits = np.concatenate([answer.numpy()[:, :texts] for answer, texts in answers], 1)
        return self._config.blend(list(stage_logits))

    def _queue(self, filled: Filled) -> Tensor:
        graph, given, stage_logits = self._graphs[filled.slot_tokens]
        values = torch.from_numpy(filled.values).pin_memory()
        # The graphs share their memory: no other may be queued before this answer's copy is.
        with self._queueing:
            given.copy_(values, non_blocking=True)
            graph.replay()
            return stage_logits.to("cpu", non_blocking=True)

    def _record(self, slot_tokens: int, pool: "torch.cuda._POOL_HANDLE") -> _Graph:
        given = torch.zeros(slot_values(slot_tokens), dtype=torch.int32, device="cuda")
        ids, offsets = given[:slot_tokens], given[slot_tokens:]
        # Kernels are compiled and chosen on first use, which cannot be recorded.
        self._packed(ids, offsets)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool, self._stream, capture_error_mode="thread_local"):
            stage_logits = self._packed(ids, offsets)
        return _Graph(graph, given, stage_logits)


def check_tokens(tokens: Tokens, config: EncoderConfig) -> None:
    """On a GPU an index out of range would end every later request too, so refuse it here."""
    ids, lengths = tokens.ids, tokens.lengths
    if lengths.min() < 1 or lengths.max() > config.max_tokens or lengths.sum() != len(ids):
        raise InputError(f"lengths must be 1 to {config.max_tokens}, and add up to the ids given")
    if ids.min() < 0 or ids.max() >= config.vocabulary:
        raise InputError(f"token ids must be 0 to {config.vocabulary - 1}")
