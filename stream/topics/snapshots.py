"""The compacted topic of snapshots, as its readers see it."""

import logging
from collections.abc import Sequence

from newsieve.classifier import Classifier
from newsieve.models.topics.snapshot import Snapshot, decode
from newsieve.schemas.errors import BundleError
from newsieve.stream.kafka.reader import Record, TopicReader

log = logging.getLogger(__name__)

KEY = b"snapshot"


def newest_record(records: Sequence[Record]) -> tuple[bytes, str] | None:
    """The last snapshot among the records, still encoded, and where it was."""
    for record in reversed(records):
        if record.key == KEY and record.value:
            return record.value, f"{record.topic}, offset {record.offset}"
    return None


async def read_newest(reader: TopicReader) -> tuple[bytes, str] | None:
    await reader.skip_to_newest()
    return newest_record([record async for records in reader.history() for record in records])


def newest_snapshot(records: Sequence[Record]) -> Snapshot | None:
    try:
        return decode(*newest) if (newest := newest_record(records)) else None
    except BundleError as error:
        log.error("%s", error)
        return None


def apply_snapshots(classifier: Classifier, records: Sequence[Record]) -> None:
    try:
        if newest := newest_record(records):
            classifier.topics.adopt(*newest)
    except BundleError as error:
        # Stopping for it would stop every worker at once.
        log.error("%s The earlier topics stay in use.", error)
