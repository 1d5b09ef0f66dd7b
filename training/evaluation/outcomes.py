"""Runs a classifier over labelled rows, and keeps only what the figures and the report need."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from newsieve.features.text import prepare
from newsieve.features.words import Keys
from newsieve.feeds.events import site_name
from newsieve.schemas import Item, Label, LabelledItem, Scores, Verdict
from newsieve.training.labels import LabelSettings, Target, read_meanings
from newsieve.training.text.seen import count_seen

EXCERPT_CHARACTERS = 280

ClassifyBatches = Callable[[Iterable[Sequence[Item]]], Iterator[list[Verdict]]]


@dataclass(frozen=True, slots=True)
class Outcome:
    """A row's label beside its verdict. Bodies and pictures are dropped, so large files fit."""

    id: str
    excerpt: str
    source: str
    group: str | None
    label: str
    trained_on: bool
    text_length: int
    picture_length: int
    verdict: Label
    scores: Scores
    reasons: str
    """The verdict's evidence and what it skipped, on one line."""

    def score(self, head: Target) -> float | None:
        score: float | None = getattr(self.scores, head)
        return score


def judge(
    classify: ClassifyBatches,
    batches: Iterable[Sequence[LabelledItem]],
    labels: LabelSettings,
    seen: Keys,
) -> Iterator[Outcome]:
    """`seen` holds the keys of the rows that the bundle was trained on."""
    waiting: deque[Sequence[LabelledItem]] = deque()

    def checked() -> Iterator[Sequence[LabelledItem]]:
        for batch in batches:
            # An unknown label ends the run now, not after the whole file has been classified.
            read_meanings([item.label for item in batch], labels)
            waiting.append(batch)
            yield batch

    for verdicts in classify(checked()):
        for item, verdict in zip(waiting.popleft(), verdicts, strict=True):
            yield _outcome(item, verdict, seen)


def _outcome(item: LabelledItem, verdict: Verdict, seen: Keys) -> Outcome:
    reasons = [evidence.summary for evidence in verdict.evidence]
    reasons += [f"{what} skipped: {why}" for what, why in verdict.skipped.items()]
    return Outcome(
        id=item.id,
        excerpt=(item.text or item.body or "")[:EXCERPT_CHARACTERS],
        source=item.source or site_name(item.url or ""),
        group=item.group,
        label=item.label,
        trained_on=len(seen) > 0 and count_seen(seen, [prepare(item.text, item.body)]) > 0,
        text_length=len(item.text) + len(item.body or ""),
        picture_length=len(item.image or ""),
        verdict=verdict.label,
        scores=verdict.scores,
        reasons="; ".join(reasons),
    )
