"""Which offsets are safe to commit while several batches are under way."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from aiokafka import TopicPartition


@dataclass(eq=False)
class Entry:
    """The offsets that one batch covers in each partition."""

    spans: Mapping[TopicPartition, range]
    finished: bool = False


class Ledger:
    """Batches are entered in the order they were fetched, and may finish in any order.

    It counts batches, not offsets, so the holes that transactions leave in a log need no care.
    """

    def __init__(self) -> None:
        self._open: deque[Entry] = deque()
        self.committable: dict[TopicPartition, int] = {}
        """For each partition, an offset before which everything is finished."""

    def __len__(self) -> int:
        return len(self._open)

    def enter(self, spans: Mapping[TopicPartition, range]) -> Entry:
        self._open.append(Entry(spans))
        return self._open[-1]

    def finish(self, entry: Entry) -> None:
        entry.finished = True
        # Never past an unfinished batch: a crash would then lose its items.
        while self._open and self._open[0].finished:
            for partition, span in self._open.popleft().spans.items():
                self.committable[partition] = span.stop

    def unsettled(self, partition: TopicPartition) -> int:
        """How many of the partition's offsets were fetched and cannot be committed yet."""
        return sum(len(entry.spans.get(partition, ())) for entry in self._open)
