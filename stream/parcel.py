"""What a batch of Kafka messages holds, and the messages that answer it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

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

    def __init__(self, room: Mapping[KafkaTopic, int]) -> None:
        self._room = room
        self.messages: defaultdict[KafkaTopic, list[Message]] = defaultdict(list)
        self.labels: list[Label] = []
        self.sent_ms: list[int] = []
        self.faults: list[Fault] = []
        self.deletions = 0
        self.passed_over = 0

    def pack(
        self, contents: Iterable[tuple[Record, Content]], outcomes: Iterable[Answer | Failure]
    ) -> None:
        """`outcomes` has one entry for each item among the contents."""
        remaining = iter(outcomes)
        for record, content in contents:
            outcome = next(remaining) if isinstance(content, Item) else content
            if isinstance(outcome, Answer):
                self._add_answer(record, outcome)
            elif isinstance(outcome, Failure):
                self._add_failure(record, outcome)
            elif isinstance(outcome, Deletion):
                self._add_deletion(record, outcome)
            else:
                self.passed_over += 1

    def _add_answer(self, record: Record, answer: Answer) -> None:
        self.labels.append(answer.label)
        self.sent_ms.append(record.timestamp)
        self.messages[KafkaTopic.VERDICTS].append(answer.verdict)
        if answer.flagged:
            self.messages[KafkaTopic.FLAGGED].append(answer.flagged)

    def _add_failure(self, record: Record, failure: Failure) -> None:
        self.faults.append(failure.fault)
        letter = dead_letter_message(record, *failure, self._room[KafkaTopic.DEAD_LETTERS])
        self.messages[KafkaTopic.DEAD_LETTERS].append(letter)

    def _add_deletion(self, record: Record, deletion: Deletion) -> None:
        tombstone = Message(deletion.id.encode(), None)
        topics = (KafkaTopic.VERDICTS, KafkaTopic.FLAGGED)
        if any(tombstone.size > self._room[topic] for topic in topics):
            self._add_failure(record, Failure(Fault.TOO_LARGE, "its id is too long for a key"))
            return
        self.deletions += 1
        for topic in topics:
            self.messages[topic].append(tombstone)
