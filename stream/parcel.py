"""What a batch of Kafka messages holds, and the messages that answer it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

from newsieve.feeds.events import Deletion
from newsieve.feeds.messages import parse_message
from newsieve.schemas import Item, Label
from newsieve.schemas.dead_letter import Fault
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import MESSAGE_BYTES
from newsieve.stream.dead_letters import dead_letter_message
from newsieve.stream.judge import Answer, Failure
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.reader import Record
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import DELETED

Content = Item | Deletion | Failure | None
"""None is an event that is no post, such as a like."""


def read_records(records: Iterable[Record]) -> list[tuple[Record, Content]]:
    """In order. A record that holds a page of posts comes once for each."""
    return [(record, content) for record in records for content in _read(record)]


def _read(record: Record) -> Sequence[Content]:
    try:
        if record.value is None and record.key and DELETED in record.headers:
            return [Deletion(record.key.decode())]
        return parse_message(record.value) or [None]
    except InputError as error:
        too_large = len(record.value or b"") > MESSAGE_BYTES
        return [Failure(Fault.TOO_LARGE if too_large else Fault.UNREADABLE, str(error))]
    except Exception as error:
        # Were this to stop the worker, the next worker would stop at the same message.
        return [Failure(Fault.UNREADABLE, f"{type(error).__name__}: {error}")]


class Parcel:
    """Everything to publish for one batch, and what to count once that is stored."""

    def __init__(self) -> None:
        self.messages: defaultdict[KafkaTopic, list[Message]] = defaultdict(list)
        self.labels: list[Label] = []
        self.sent_ms: list[int] = []
        self.faults: list[Fault] = []
        self.deletions = 0
        self.passed_over = 0

    @classmethod
    def pack(
        cls,
        contents: Iterable[tuple[Record, Content]],
        outcomes: Iterable[Answer | Failure],
        letter_room: int,
    ) -> Self:
        """`outcomes` has one entry for each item among the contents."""
        parcel, remaining = cls(), iter(outcomes)
        for record, content in contents:
            outcome = next(remaining) if isinstance(content, Item) else content
            if isinstance(outcome, Answer):
                parcel._add_answer(record, outcome)
            elif isinstance(outcome, Failure):
                parcel.faults.append(outcome.fault)
                letter = dead_letter_message(record, outcome.fault, outcome.reason, letter_room)
                parcel.messages[KafkaTopic.DEAD_LETTERS].append(letter)
            elif outcome is None:
                parcel.passed_over += 1
            else:
                parcel._add_deletion(outcome)
        return parcel

    def _add_answer(self, record: Record, answer: Answer) -> None:
        self.labels.append(answer.label)
        self.sent_ms.append(record.timestamp)
        self.messages[KafkaTopic.VERDICTS].append(answer.verdict)
        if answer.flagged:
            self.messages[KafkaTopic.FLAGGED].append(answer.flagged)

    def _add_deletion(self, deletion: Deletion) -> None:
        self.deletions += 1
        tombstone = Message(deletion.id.encode(), None)
        self.messages[KafkaTopic.VERDICTS].append(tombstone)
        self.messages[KafkaTopic.FLAGGED].append(tombstone)
