"""Items boiled down to what topics need, a batch at a time, so that a large file fits."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from newsieve.features.documents import Documents, Wording, joined, spellings, to_documents
from newsieve.features.language import detect_languages
from newsieve.features.text import prepare
from newsieve.schemas import Item, LabelledItem
from newsieve.training.labels import LabelSettings, Target, read_classes

BATCH_ITEMS = 5_000
_EXCERPT_CHARACTERS = 240


@dataclass(frozen=True)
class Corpus:
    documents: Documents
    spellings: dict[int, str]
    ids: list[str]
    excerpts: list[str]
    labels: list[str | None]

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Corpus":
        parts = []
        spelled: dict[int, str] = {}
        ids, excerpts, labels = [], [], []
        source = iter(items)
        while batch := list(islice(source, BATCH_ITEMS)):
            texts = [prepare(item.text, item.body) for item in batch]
            languages = detect_languages(texts, [item.language for item in batch], {})
            wordings = list(map(Wording, (text.words for text in texts), languages))
            parts.append(to_documents(wordings))
            spelled = spellings(wordings) | spelled
            ids += [item.id for item in batch]
            excerpts += [_excerpt(item) for item in batch]
            labels += [item.label if isinstance(item, LabelledItem) else None for item in batch]
        return cls(joined(parts), spelled, ids, excerpts, labels)

    def classes(self, settings: LabelSettings, default_head: Target) -> list[str | None]:
        """Each item's class. Genuine items are `true` beside false ones, and otherwise `news`."""
        given = sorted({label for label in self.labels if label is not None})
        meanings = read_classes(given, settings, default_head)
        names = {"genuine": "true" if "false" in meanings else "news", "skip": None}
        classes = {
            label: names.get(meaning, meaning)
            for label, meaning in zip(given, meanings, strict=True)
        }
        return [None if label is None else classes[label] for label in self.labels]


def _excerpt(item: Item) -> str:
    text = item.text.strip() or item.body or ""
    return text if len(text) <= _EXCERPT_CHARACTERS else f"{text[: _EXCERPT_CHARACTERS - 1]}…"
