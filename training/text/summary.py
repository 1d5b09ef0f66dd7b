"""The table that `train` ends with: the new bundle's figures, beside its base's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from newsieve.classifier import Classifier, ClassifierSettings
from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.bundle import Bundle
from newsieve.schemas import LabelledItem
from newsieve.training.evaluation.intervals import Estimate, estimate, share
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.labels import LabelSettings, find_tasks
from newsieve.training.text.train import Trained

Row = dict[str, object]

BATCH_ROWS = 512
# A smaller change is not called worse.
NOISE = 0.005


class Judged(NamedTuple):
    scores: Floats
    flagged: Mask

    def take(self, rows: Indices) -> "Judged":
        return Judged(self.scores[rows], self.flagged[rows])


def held_out_figures(trained: Trained, base: Bundle | None) -> Iterator[Row]:
    for head, held in trained.held_out.items():
        before = _judge(base, [trained.rows[row] for row in held.rows]) if base else None
        after = Judged(held.scores, held.scores > held.threshold)
        yield from _compare(
            "held out", head, held.positive, before[head] if before else None, after
        )


def file_figures(
    name: str, rows: Sequence[LabelledItem], labels: LabelSettings, new: Bundle, base: Bundle | None
) -> Iterator[Row]:
    after, before = _judge(new, rows), _judge(base, rows) if base else None
    for task in find_tasks([row.label for row in rows], labels):
        if task.head in after and not np.isnan(after[task.head].scores).all():
            earlier = before[task.head].take(task.rows) if before else None
            now = after[task.head].take(task.rows)
            yield from _compare(name, task.head, task.positive, earlier, now)


def _judge(bundle: Bundle, rows: Sequence[LabelledItem]) -> Mapping[str, Judged]:
    with closing(Classifier(ClassifierSettings(bundle.folder))) as classifier:
        starts = range(0, len(rows), BATCH_ROWS)
        assessments = (classifier.assess(rows[start : start + BATCH_ROWS]) for start in starts)
        parts = [(assessed.scores, assessed.margins) for assessed in assessments]
    return {
        head: Judged(
            np.concatenate([scores[head] for scores, _ in parts]),
            np.concatenate([getattr(margins, head) > 0 for _, margins in parts]),
        )
        for head in ("satire", "false")
    }


def _compare(
    name: str, head: str, positive: Mask, before: Judged | None, after: Judged
) -> Iterator[Row]:
    earlier = (
        _measure(head, positive, before) if before and not np.isnan(before.scores).all() else {}
    )
    for measure, figure in _measure(head, positive, after).items():
        row: Row = {"rows": name, "head": head, "measure": measure}
        row |= {part: round(value, 4) for part, value in asdict(figure).items()}
        if before:
            row |= _change(measure, earlier.get(measure), figure)
        yield row


def _measure(head: str, positive: Mask, judged: Judged) -> dict[str, Estimate]:
    scores, flagged = judged
    return estimate(positive, scores, {"AUC": Ranking.auc, "accuracy": Ranking.accuracy}) | {
        f"{head} flagged": share(int(flagged[positive].sum()), int(positive.sum())),
        "genuine flagged": share(int(flagged[~positive].sum()), int((~positive).sum())),
    }


def _change(measure: str, before: Estimate | None, after: Estimate) -> Row:
    if before is None:
        return {"before": None, "change": "new"}
    gain = (after.value - before.value) * (-1 if measure == "genuine flagged" else 1)
    change = "worse" if gain < -NOISE else "better" if gain > NOISE else "same"
    return {"before": round(before.value, 4), "change": change}
