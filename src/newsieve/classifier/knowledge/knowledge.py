"""The stage that holds everything known, and lets it outrank the models."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.knowledge.outlets import Outlets
from newsieve.models.bundle import Bundle
from newsieve.schemas import Evidence, Label, Verdict


class Knowledge:
    def __init__(self, bundle: Bundle, outlet_list: bool = True) -> None:
        self._outlets = Outlets(outlet_list)

    def add_files(self, paths: Iterable[str | Path]) -> None:
        for _ in paths:
            raise NotImplementedError

    def examine(self, batch: Batch, findings: Findings) -> None:
        pass

    def overrule(self, batch: Batch, findings: Findings, verdicts: Sequence[Verdict]) -> None:
        for item, verdict in zip(batch.items, verdicts, strict=True):
            if outlet := self._outlets.of(item):
                verdict.label = Label.SATIRE
                verdict.evidence.insert(0, Evidence(kind="outlet", summary=outlet.host))
