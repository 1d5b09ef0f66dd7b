"""Turns the splice finder's score into a probability, and sets where it flags."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from newsieve.features.arrays import Floats
from newsieve.features.ela import resave
from newsieve.features.picture import Pixels, fit_within
from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.inputs import finder_inputs
from newsieve.models.ela.request import LONGEST_SIDE, is_large_enough
from newsieve.training.pictures.photographs import Photograph

WEB_FLAG_RATE = 0.005
_RESAVE_QUALITIES = (65, 80, 92)


def calibrate(
    finder: SpliceFinder, held_out: Sequence[Photograph], genuine_web: Sequence[Photograph]
) -> float:
    """Rescale the finder's logit in place, for a feed in which half the pictures are tampered.

    Returns the probability that `WEB_FLAG_RATE` of the genuine web pictures exceed.
    """
    resaved = [resave(each.pixels(), quality) for each in held_out for quality in _RESAVE_QUALITIES]
    tampered = np.repeat([each.tampered for each in held_out], len(_RESAVE_QUALITIES))
    web = _logits(finder, [each.pixels() for each in genuine_web])
    scaling = LogisticRegression(class_weight="balanced").fit(
        np.concatenate([_logits(finder, resaved), web])[:, None],
        np.concatenate([tampered, np.zeros(len(web), np.bool_)]),
    )
    slope, offset = scaling.coef_.item(), scaling.intercept_.item()
    with torch.no_grad():
        finder.verdict.weight.mul_(slope)
        finder.verdict.bias.mul_(slope).add_(offset)
    return float(expit(slope * np.quantile(web, 1 - WEB_FLAG_RATE) + offset))


@torch.no_grad()
def _logits(finder: SpliceFinder, pictures: Sequence[Pixels]) -> Floats:
    logits = []
    for pixels in filter(is_large_enough, pictures):
        inputs = finder_inputs(fit_within(pixels, LONGEST_SIDE))
        logit, _ = finder(*(torch.from_numpy(array)[None] for array in inputs))
        logits.append(logit.item())
    return np.array(logits, np.float32)
