"""Turns a reviewer's ruling into stored decisions and revised verdicts."""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field

from newsieve.classifier import Classifier
from newsieve.feeds.picture_files import without_picture
from newsieve.review.queue import Member, ReviewQueue
from newsieve.schemas import Flagged, Item
from newsieve.schemas.errors import NewsieveError, UnavailableError
from newsieve.schemas.knowledge import Decision, Link, Note, Reviewer, Ruling
from newsieve.stream.kafka.publisher import Message, Publisher
from newsieve.stream.kafka.reader import Record
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import entry_message
from newsieve.stream.messages import flagged_message, verdict_message

log = logging.getLogger(__name__)

_ECHO_TIMEOUT_S = 10
_REPAIR_INTERVAL_S = 0.5


class ConflictError(NewsieveError):
    """The item is no longer as the reviewer saw it."""


class RulingRequest(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    id: str = Field(description="Any item of the group.")
    ruling: Ruling
    reviewer: Reviewer
    note: Note = ""
    url: Link | None = None


class Desk:
    """Holds nothing that the knowledge and flagged topics cannot rebuild."""

    def __init__(self, classifier: Classifier, publisher: Publisher) -> None:
        self.queue = ReviewQueue()
        self._classifier = classifier
        self._publisher = publisher
        # Items whose last verdict may lack their last decision. The follower's thread adds too.
        self._overdue: deque[str] = deque()
        self._publishing = asyncio.Lock()

    def take_flagged(self, records: list[Record]) -> None:
        for record in records:
            item_id = (record.key or b"").decode(errors="replace")
            if record.value is None:
                self.queue.remove(item_id)
            else:
                self.queue.put(record.value)
                if self._is_behind(item_id):
                    self._overdue.append(item_id)

    async def decide(self, request: RulingRequest) -> int:
        """Rule on an item and its near-duplicates. Returns how many they are."""
        async with self._publishing:
            members = self.queue.alike(request.id)
            if not members:
                raise ConflictError("This item has left the queue.")
            if members[0].is_decided != (request.ruling is Ruling.UNDONE):
                state = "already" if members[0].is_decided else "not"
                raise ConflictError(f"This item has {state} been decided.")
            decisions = await asyncio.to_thread(self._decisions, members, request)
            # First, so that a crash leaves a decision to publish, not a verdict with no decision.
            await self._publisher.publish(KafkaTopic.KNOWLEDGE, map(entry_message, decisions))
            await asyncio.to_thread(self._classifier.knowledge.add, decisions)
            ids = [member.id for member in members]
            self._overdue += ids
            await self._publish_overdue()
            await self._until_shown(ids)
            return len(ids)

    async def keep_repairing(self) -> None:
        """Republish each decision that a crash cut short, or that an older verdict overtook."""
        # The topic's history has a verdict from before each decision. Only the last one counts.
        for _ in range(len(self._overdue)):
            if self._is_behind(item_id := self._overdue.popleft()):
                self._overdue.append(item_id)
        while True:
            try:
                async with self._publishing:
                    await self._publish_overdue()
            except UnavailableError as error:
                log.warning("Revised verdicts are waiting: %s", error)
            await asyncio.sleep(_REPAIR_INTERVAL_S)

    def _decisions(self, members: list[Member], request: RulingRequest) -> list[Decision]:
        known, now = self._classifier.knowledge, datetime.now(UTC)
        return [
            Decision(
                item=_for_the_record(member.read()),
                pdq=member.pdq,
                revision=max(known.revision(member.id), member.revision) + 1,
                decided_at=now,
                **request.model_dump(exclude={"id"}),
            )
            for member in members
        ]

    def _is_behind(self, item_id: str) -> bool:
        member = self.queue.member(item_id)
        return member is not None and member.revision < self._classifier.knowledge.revision(item_id)

    async def _publish_overdue(self) -> None:
        if not (ids := {self._overdue.popleft() for _ in range(len(self._overdue))}):
            return
        try:
            revised = await asyncio.to_thread(self._judge_again, ids)
            await self._publisher.publish(KafkaTopic.VERDICTS, [it for it, _ in revised])
            # Second, so that a revision on the flagged topic proves that its verdict is out.
            await self._publisher.publish(KafkaTopic.FLAGGED, [it for _, it in revised])
        except BaseException:
            self._overdue += ids
            raise

    def _judge_again(self, ids: set[str]) -> list[tuple[Message, Message]]:
        """Each item's verdict and flagged message, just as a worker would now give them."""
        earlier = [member.read() for member in map(self.queue.member, ids) if member]
        verdicts = self._classifier.classify(flagged.item for flagged in earlier)
        revised = []
        for verdict, flagged in zip(verdicts, earlier, strict=True):
            verdict.meta = flagged.meta
            for_queue = flagged_message(verdict, flagged.item, flagged.sampled)
            revised.append((verdict_message(verdict), for_queue))
        return revised

    async def _until_shown(self, ids: list[str]) -> None:
        """The queue changes only by reading the topic, so every desk sees the same order."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_ECHO_TIMEOUT_S):
                while any(map(self._is_behind, ids)):
                    await asyncio.sleep(0.01)


def _for_the_record(flagged: Flagged) -> Item:
    """A decision is kept for ever, so it goes without the picture's bytes and the sender's meta."""
    item = flagged.item.model_copy(update={"meta": None, "language": flagged.language})
    return without_picture(item, "not kept") if item.image else item
