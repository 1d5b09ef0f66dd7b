"""The GPU path: a CUDA graph of the whole encoder for each size of slot, replayed on one stream."""

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.graphs import Graphs, require_gpu
from newsieve.models.gpu.packed import PackedEncoder
from newsieve.models.gpu.slots import SLOT_TOKENS, empty_slot, fill_slots, split_slot
from newsieve.models.manifest import HEADS
from newsieve.schemas.errors import InputError


class GpuEncoder:
    """Answers as `CpuEncoder` does. Threads may call it at the same time.

    Every layer runs for every text, and the exits are blended afterwards: asking the host which
    texts may leave early would stall the GPU and split each graph.
    """

    def __init__(self, encoder: Encoder) -> None:
        require_gpu()
        self._config = encoder.config
        packed = PackedEncoder(encoder, "cuda")
        self._graphs = Graphs(
            lambda slot: packed(*split_slot(slot)),
            ([empty_slot(size)] for size in reversed(SLOT_TOKENS)),
        )

    def __call__(self, tokens: Tokens) -> Floats:
        """The [texts, heads] log-odds."""
        if not len(tokens.lengths):
            return np.zeros((0, len(HEADS)), np.float32)
        check_tokens(tokens, self._config)
        slots = list(fill_slots(tokens))
        answers = self._graphs.replay([slot.values] for slot in slots)
        filled = [answer[:, : slot.texts] for answer, slot in zip(answers, slots, strict=True)]
        return self._config.blend(list(np.concatenate(filled, axis=1)))


def check_tokens(tokens: Tokens, config: EncoderConfig) -> None:
    """On a GPU an index out of range would end every later request too, so refuse it here."""
    ids, lengths = tokens.ids, tokens.lengths
    if lengths.min() < 1 or lengths.max() > config.max_tokens or lengths.sum() != len(ids):
        raise InputError(f"lengths must be 1 to {config.max_tokens}, and add up to the ids given")
    if ids.min() < 0 or ids.max() >= config.vocabulary:
        raise InputError(f"token ids must be 0 to {config.vocabulary - 1}")
