"""The shape of an encoder, and the rule for leaving it early."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from newsieve.features.arrays import Floats
from newsieve.models.manifest import HEADS

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
TOKENIZER = "tokenizer.json"

# Log-odds over which an exit's say falls from all to nothing. A hard cut would let a rounding
# error swap one answer for another.
EXIT_BAND = 0.25


class Exit(BaseModel, frozen=True):
    """A classifier part of the way up, which settles text that is plainly nothing to flag."""

    after_layer: int
    bounds: dict[str, float] = {}
    """An item leaves if each named head's log-odds are under its bound. With none, all go on."""

    def say(self, logits: Floats) -> Floats:
        """This exit's share of each item's answer. At 1, later layers need not run."""
        if not self.bounds:
            return np.zeros(len(logits), np.float32)
        bounds = np.array([self.bounds.get(head, np.inf) for head in HEADS], np.float32)
        share: Floats = np.clip((bounds - logits).min(axis=1) / EXIT_BAND + 1, 0, 1)
        return share


class EncoderConfig(BaseModel, frozen=True):
    vocabulary: int
    width: int
    layers: int
    heads: int
    feed_forward: int
    norm_epsilon: float = 1e-12
    max_tokens: int = 96
    attention_bias: bool = False
    """Whether attention favours tokens by how far apart they are, as MPNet's does."""
    exits: tuple[Exit, ...] = ()
    run_by_transformers: bool = False
    """Whether the part holds a `HubEncoder`."""

    @classmethod
    def read(cls, folder: Path) -> "EncoderConfig":
        return cls.model_validate_json((folder / CONFIG).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")

    @property
    def stages(self) -> list[range]:
        """The layers before each exit, then those before the last classifier."""
        ends = [*(exit.after_layer for exit in self.exits), self.layers]
        return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def blend(self, stage_logits: Sequence[Floats]) -> Floats:
        """One answer per item, from the [items, heads] log-odds of every stage."""
        answer = stage_logits[-1]
        for exit, logits in reversed(list(zip(self.exits, stage_logits, strict=False))):
            say = exit.say(logits)[:, None]
            answer = say * logits + (1 - say) * answer
        return answer
