"""Verdicts as they are published."""

import logging
from asyncio import CancelledError
from collections.abc import AsyncGenerator, Iterable

from pydantic import ValidationError

from newsieve.feeds.events import Deletion
from newsieve.schemas import Verdict
from newsieve.schemas.errors import InputError, describe
from newsieve.stream.kafka.reader import Record, TopicReader, open_reader, origin_of
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic

logger = logging.getLogger(__name__)


async def subscribe(
    settings: KafkaSettings, from_start: bool, group: str | None, to_end: bool
) -> AsyncGenerator[list[Verdict | Deletion], None]:
    """A group's place moves on only when the caller comes back for more."""
    # Apart from newsieve's own groups: one called "workers" would take their partitions.
    name = f"subscribers.{group}" if group else None
    topic = KafkaTopic.VERDICTS
    async with open_reader(settings, topic, from_start=from_start, group=name) as reader:
        if group:
            # A new group's starting place too, or it would miss what comes before its next run.
            await reader.commit()
        logger.info("Listening to %s.", settings.topic(topic))
        async for records in reader.history() if to_end else reader.live():
            if records:
                yield read_verdicts(records)
                if group:
                    await _commit_even_if_stopped(reader)


async def _commit_even_if_stopped(reader: TopicReader) -> None:
    try:
        await reader.commit()
    except CancelledError:
        await reader.commit()
        raise


def read_verdicts(records: Iterable[Record]) -> list[Verdict | Deletion]:
    verdicts: list[Verdict | Deletion] = []
    for record in records:
        if record.value is None:
            verdicts.append(Deletion((record.key or b"").decode(errors="replace")))
            continue
        try:
            verdicts.append(Verdict.model_validate_json(record.value))
        except ValidationError as error:
            place = origin_of(record)
            faults = {(fault["loc"], fault["type"]) for fault in error.errors()}
            if (("schema_version",), "literal_error") in faults:
                raise InputError(f"{place} is a verdict of a newer newsieve. Upgrade.") from error
            logger.warning("%s is not a verdict: %r", place, describe(error))
    return verdicts
