"""The newest flagged items, with near-duplicates gathered into groups."""

import heapq
import logging
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from threading import RLock

from pydantic import ValidationError

from newsieve.classifier.knowledge.outlets import host_of
from newsieve.classifier.knowledge.repeats import RepeatIndex
from newsieve.classifier.knowledge.specimen import Specimen
from newsieve.features.fingerprint import pdq_of
from newsieve.schemas import Flagged
from newsieve.schemas.errors import InputError, describe

log = logging.getLogger(__name__)

MOST_ITEMS = 20_000
MOST_BYTES = 150_000_000
_TITLE_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Member:
    """An item's line in the queue, and its last message, which is far smaller as JSON."""

    id: str
    revision: int
    is_decided: bool
    label: str
    title: str
    source: str
    judged_at: datetime
    pdq: str | None
    message: bytes

    @classmethod
    def of(cls, flagged: Flagged, pdq: str | None, message: bytes) -> "Member":
        is_decided = any(evidence.kind == "review" for evidence in flagged.evidence)
        unflagged = "cleared" if is_decided else "spot check"
        return cls(
            id=flagged.id,
            revision=flagged.revision,
            is_decided=is_decided,
            label=flagged.label if flagged.label.is_flag else unflagged,
            title=(flagged.text or flagged.item.body or "")[:_TITLE_CHARACTERS],
            source=(flagged.source or host_of(flagged.url))[:_TITLE_CHARACTERS],
            judged_at=flagged.decided_at,
            pdq=pdq,
            message=message,
        )

    def read(self) -> Flagged:
        return Flagged.model_validate_json(self.message)


@dataclass(eq=False, slots=True)
class Group:
    specimen: Specimen
    indexed_words: list[str]
    waiting: dict[str, Member] = field(default_factory=dict)
    decided: dict[str, Member] = field(default_factory=dict)
    changed: int = 0
    """Its place in the order of arrivals."""

    def holding(self, member: Member) -> dict[str, Member]:
        return self.decided if member.is_decided else self.waiting


@dataclass(frozen=True)
class Listing:
    """The head of the queue, or the latest decided groups: each one's plainest member and size."""

    rows: list[tuple[Member, int]]
    waiting: int
    decided: int


class ReviewQueue:
    """Safe to use from several threads. Past its limits the oldest items drop out."""

    def __init__(self, most_items: int = MOST_ITEMS) -> None:
        self._most_items = most_items
        self._places: OrderedDict[str, tuple[Member, Group]] = OrderedDict()
        self._groups: set[Group] = set()
        self._repeats: RepeatIndex[Group] = RepeatIndex()
        self._bytes = 0
        self._arrivals = count()
        self._lock = RLock()

    def put(self, message: bytes) -> None:
        try:
            flagged = Flagged.model_validate_json(message)
        except ValidationError as error:
            log.error("Passed over a flagged message: %r", describe(error))
            return
        specimen = Specimen.of(flagged.item, _pdq(flagged.item.image))
        member = Member.of(flagged, specimen.pdq, message)
        with self._lock:
            self.remove(member.id)
            if not (member.is_decided or flagged.label.is_flag or flagged.sampled):
                return
            group = self._group_for(specimen)
            group.holding(member)[member.id] = member
            group.changed = next(self._arrivals)
            self._places[member.id] = member, group
            self._bytes += len(message)
            while len(self._places) > self._most_items or self._bytes > MOST_BYTES:
                self.remove(next(iter(self._places)))

    def remove(self, item_id: str) -> None:
        with self._lock:
            if item_id not in self._places:
                return
            member, group = self._places.pop(item_id)
            self._bytes -= len(member.message)
            del group.holding(member)[item_id]
            if not (group.waiting or group.decided):
                self._groups.remove(group)
                self._repeats.remove(group.indexed_words, group)

    def member(self, item_id: str) -> Member | None:
        place = self._places.get(item_id)
        return place[0] if place else None

    def alike(self, item_id: str) -> list[Member]:
        """This item, then those of its group that are waiting, or decided, as it is."""
        with self._lock:
            if item_id not in self._places:
                return []
            member, group = self._places[item_id]
            return [member, *(it for it in group.holding(member).values() if it is not member)]

    def listing(self, decided: bool, limit: int) -> Listing:
        with self._lock:
            waiting = [group for group in self._groups if group.waiting]
            done = [group for group in self._groups if group.decided]
            if decided:
                shown = [it.decided for it in heapq.nlargest(limit, done, lambda it: it.changed)]
            else:
                head = heapq.nlargest(limit, waiting, lambda it: (len(it.waiting), it.changed))
                shown = [group.waiting for group in head]
            rows = [(min(members.values(), key=_plainest), len(members)) for members in shown]
            return Listing(rows, len(waiting), len(done))

    def _group_for(self, specimen: Specimen) -> Group:
        for group in self._repeats.candidates(specimen.wording):
            if bool(group.specimen.pdq) != bool(specimen.pdq):
                continue
            if group.specimen.is_repeated_in(specimen.wording, specimen.pdq):
                return group
            # A copy with hashtags may have come before the plain one.
            if specimen.is_repeated_in(group.specimen.wording, group.specimen.pdq):
                group.specimen = specimen
                return group
        group = Group(specimen, specimen.wording.bare())
        self._groups.add(group)
        self._repeats.add(group.indexed_words, group)
        return group


def _plainest(member: Member) -> tuple[int, str]:
    return len(member.title), member.id


def _pdq(image: str | None) -> str | None:
    with suppress(InputError):
        return pdq_of(image) if image else None
    return None
