"""Reviewers' decisions, found by an item's id or as the precedent for a repeat."""

from typing import NamedTuple

from newsieve.classifier.knowledge.repeats import RepeatIndex, Wording
from newsieve.classifier.knowledge.specimen import Specimen
from newsieve.schemas import Evidence, Verdict
from newsieve.schemas.knowledge import Decision, Ruling

_SAID = {Ruling.SATIRE: "marked as satire", Ruling.FALSE: "rated false", Ruling.CLEAR: "cleared"}


class _Precedent(NamedTuple):
    decision: Decision
    specimen: Specimen

    def covers(self, wording: Wording, pdq: str | None) -> bool:
        ruling = self.decision.ruling
        clears_unseen_picture = ruling is Ruling.CLEAR and pdq and not self.specimen.pdq
        if ruling is Ruling.UNDONE or clears_unseen_picture:
            return False
        return self.specimen.is_repeated_in(wording, pdq)


class Decisions:
    def __init__(self) -> None:
        self._by_item: dict[str, _Precedent] = {}
        self._repeats: RepeatIndex[str] = RepeatIndex()

    def __len__(self) -> int:
        return len(self._by_item)

    def add(self, decision: Decision) -> None:
        item_id = decision.item.id
        if self.revision(item_id) > decision.revision:
            return
        self.withdraw(item_id)
        specimen = Specimen.of(decision.item, decision.pdq)
        self._by_item[item_id] = _Precedent(decision, specimen)
        self._repeats.add(specimen.core, item_id)

    def withdraw(self, item_id: str) -> None:
        if precedent := self._by_item.pop(item_id, None):
            self._repeats.remove(precedent.specimen.core, item_id)

    def revision(self, item_id: str) -> int:
        precedent = self._by_item.get(item_id)
        return precedent.decision.revision if precedent else 0

    def overrule(self, verdict: Verdict, wording: Wording, pdq: str | None) -> None:
        if own := self._by_item.get(verdict.id):
            verdict.revision = own.decision.revision
            if own.specimen.is_unchanged_in(wording, pdq):
                _apply(verdict, own.decision)
                return
        precedents = [self._by_item[item_id] for item_id in self._repeats.candidates(wording)]
        precedents.sort(key=lambda it: (it.decision.decided_at, it.decision.item.id), reverse=True)
        if latest := next((it for it in precedents if it.covers(wording, pdq)), None):
            _apply(verdict, latest.decision, "repeats an item ")


def _apply(verdict: Verdict, decision: Decision, opening: str = "") -> None:
    if (label := decision.label) is None:
        return
    when = f"{decision.decided_at:%Y-%m-%d %H:%M %Z}"
    summary = f"{opening}{_SAID[decision.ruling]} by {decision.reviewer} on {when}"
    if decision.note:
        summary += f": {decision.note}"
    verdict.label = label
    verdict.evidence.insert(0, Evidence(kind="review", summary=summary, url=decision.url))
