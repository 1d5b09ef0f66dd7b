"""Class models that have also learned from reviewers' decisions."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from newsieve.features.documents import Wording, spellings, to_documents
from newsieve.features.text import prepare
from newsieve.models.topics.learning import update
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import OPENING_WORDS
from newsieve.schemas.knowledge import Decision, Ruling
from newsieve.stream.kafka.reader import Record
from newsieve.stream.knowledge import read_entries

_MOST_DECISIONS = 20_000
_RULINGS = {
    "false": Ruling.FALSE,
    "satire": Ruling.SATIRE,
    "true": Ruling.CLEAR,
    "news": Ruling.CLEAR,
}


class _Lesson(NamedTuple):
    revision: int
    ruling: Ruling
    wording: Wording


class TaughtClasses:
    """`models` is always made anew from the fitted models and the decisions that stand, so one
    that was undone or withdrawn leaves no trace."""

    def __init__(self, fitted: Mapping[str, TopicModel]) -> None:
        self._fitted = fitted
        self._lessons: dict[str, _Lesson] = {}
        self._models: Mapping[str, TopicModel] | None = fitted

    @property
    def models(self) -> Mapping[str, TopicModel]:
        if self._models is None:
            self._models = {name: self._taught(name) for name in self._fitted}
        return self._models

    def apply(self, records: Iterable[Record]) -> bool:
        """Returns whether `models` may have changed."""
        for record in records:
            if (record.key or b"").startswith(b"decision:"):
                for key, entry in read_entries([record]).items():
                    self._note(key, entry if isinstance(entry, Decision) else None)
        return self._models is None

    def _note(self, key: str, decision: Decision | None) -> None:
        earlier = self._lessons.get(key)
        if decision and earlier and decision.revision < earlier.revision:
            return
        self._models = None
        self._lessons.pop(key, None)
        if decision:
            item = decision.item
            wording = Wording(prepare(item.text, item.body).words[:OPENING_WORDS], item.language)
            self._lessons[key] = _Lesson(decision.revision, decision.ruling, wording)
        if len(self._lessons) > _MOST_DECISIONS:
            del self._lessons[next(iter(self._lessons))]

    def _taught(self, name: str) -> TopicModel:
        wordings = [it.wording for it in self._lessons.values() if it.ruling is _RULINGS.get(name)]
        return update(self._fitted[name], to_documents(wordings), spellings(wordings))
