"""Fact checks, found by a repeat's words or by a paraphrase's meaning."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from newsieve.classifier.knowledge.repeats import RepeatIndex, Wording, is_statement
from newsieve.features.arrays import Indices
from newsieve.models.meaning.closeness import Closeness
from newsieve.models.meaning.index import MeaningIndex
from newsieve.models.meaning.table import WordTable
from newsieve.models.meaning.themes import Themes
from newsieve.schemas.knowledge import FactCheck

RELATED_CHECKS = 3


class Neighbour(NamedTuple):
    check: FactCheck
    score: float
    is_close: bool


class FactChecks:
    def __init__(self, meaning_part: Path) -> None:
        self._table = WordTable(meaning_part)
        self._closeness = Closeness.load(meaning_part)
        self._meanings = MeaningIndex(self._table, Themes(meaning_part))
        self._repeats: RepeatIndex[int] = RepeatIndex()
        self._slots: dict[str, int] = {}
        self._free_slots: list[int] = []
        # As JSON, which takes a quarter of the memory of the objects.
        self._stored: dict[int, bytes] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, checks: Sequence[FactCheck]) -> None:
        word_lists = [Wording.of(check.claim).words for check in checks]
        for check, words, rows in zip(
            checks, word_lists, self._table.rows(word_lists), strict=True
        ):
            key = check.key
            # The key holds the claim, so a new version of a check is already indexed.
            if key not in self._slots:
                slot = self._free_slots.pop() if self._free_slots else len(self._slots)
                self._slots[key] = slot
                self._repeats.add(words, slot)
                self._meanings.add(slot, rows)
            self._stored[self._slots[key]] = check.model_dump_json(exclude_defaults=True).encode()

    def withdraw(self, key: str) -> None:
        if (slot := self._slots.pop(key, None)) is not None:
            self._repeats.remove(Wording.of(self._check(slot).claim).words, slot)
            self._meanings.remove(slot)
            del self._stored[slot]
            self._free_slots.append(slot)

    def repeated_in(self, wording: Wording) -> list[FactCheck]:
        repeated = []
        for check in map(self._check, self._repeats.candidates(wording)):
            claim = Wording.of(check.claim)
            if is_statement(claim.words) and wording.repeats(claim, claim.words):
                repeated.append(check)
        return sorted(repeated, key=lambda check: check.key)

    def neighbours(self, wordings: Sequence[Wording]) -> list[list[Neighbour]]:
        """For each wording, the checks that are related to it, the nearest first."""
        return [self._related(rows) for rows in self._table.rows([it.words for it in wordings])]

    def _related(self, rows: Indices) -> list[Neighbour]:
        slots, measures = self._meanings.nearest(rows)
        if not len(slots):
            return []
        scores = self._closeness.score(measures, len(self)).tolist()
        ranked = sorted(zip(scores, slots.tolist(), strict=True), reverse=True)
        return [
            Neighbour(self._check(slot), score, score > self._closeness.close)
            for score, slot in ranked[:RELATED_CHECKS]
            if score > self._closeness.related
        ]

    def _check(self, slot: int) -> FactCheck:
        return FactCheck.model_validate_json(self._stored[slot])
