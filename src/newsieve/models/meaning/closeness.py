"""From the index's measures to one score, and the scores at which a claim counts."""

import math
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from newsieve.features.arrays import Floats

FILE = "closeness.json"


class Closeness(BaseModel, frozen=True):
    """A logistic regression: the log-odds that a text is a paraphrase of a claim."""

    weights: list[float]
    bias: float
    claims: int = Field(description="How many claims the thresholds were set against.")
    related: float = Field(description="Above this a claim is attached as evidence.")
    close: float = Field(description="Above this a false claim makes the text `suspect`.")

    @classmethod
    def load(cls, folder: Path) -> "Closeness":
        return cls.model_validate_json((folder / FILE).read_bytes())

    def score(self, measures: Floats, claims: int) -> Floats:
        # Ten times the claims give ten times the chance matches, so the odds are cut to match.
        crowding = math.log(max(claims / self.claims, 1))
        scores: Floats = measures @ np.array(self.weights, np.float32) + (self.bias - crowding)
        return scores
