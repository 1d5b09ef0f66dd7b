"""The stage for pictures. Until one comes, it imports nothing that reads them."""

from functools import cached_property
from typing import TYPE_CHECKING

from newsieve.classifier.backend import Backend
from newsieve.classifier.findings import Batch, Findings
from newsieve.models.bundle import Bundle
from newsieve.models.vilbert.config import PAIR_HEADS

if TYPE_CHECKING:
    from newsieve.classifier.picture_examiner import PictureExaminer

_ELA_SIGNALS = ("ela.mean", "ela.peak", "ela.quality", "ela.splice", "ela.copied")


class PictureStage:
    def __init__(self, bundle: Bundle, backend: Backend) -> None:
        self._bundle = bundle
        self._backend = backend
        part = bundle.parts.get("vilbert")
        self._heads = [head for head in PAIR_HEADS if part and (part / head).is_dir()]
        self._signals = [*_ELA_SIGNALS, *(f"vilbert.{head}" for head in self._heads)]

    def examine(self, batch: Batch, findings: Findings) -> None:
        # Asked for in every batch, or a verdict's list of signals would depend on its neighbours.
        for signal in self._signals:
            findings.column(signal)
        rows = []
        for row, item in enumerate(batch.items):
            if item.image:
                rows.append(row)
            elif item.image_skipped:
                findings.skipped[row]["image"] = item.image_skipped
        if rows:
            self._examiner.examine(rows, batch, findings)

    @cached_property
    def _examiner(self) -> "PictureExaminer":
        from newsieve.classifier.picture_examiner import PictureExaminer

        return PictureExaminer(self._bundle, self._backend, self._heads)
