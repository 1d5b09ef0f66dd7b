"""The one classifier behind the worker, `classify`, `evaluate` and the Python API."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from pydantic import ValidationError

from newsieve.classifier.backend import Backend, LocalBackend
from newsieve.classifier.findings import Batch, Findings, Stage
from newsieve.classifier.fusion import HeadScores, score
from newsieve.classifier.knowledge import Knowledge
from newsieve.classifier.labels import choose_labels
from newsieve.classifier.margins import Margins, measure_margins
from newsieve.classifier.parallel import map_in_order
from newsieve.classifier.pictures import PictureStage
from newsieve.classifier.settings import ClassifierSettings
from newsieve.classifier.text import EncoderStage, InlineStage
from newsieve.classifier.topics import TopicStage
from newsieve.classifier.verdicts import write_verdicts
from newsieve.classifier.word_evidence import add_word_evidence
from newsieve.models.bundle import Bundle
from newsieve.models.network import Device
from newsieve.schemas import Item, Verdict
from newsieve.schemas.errors import InputError, describe, needs_extra

BATCH_ITEMS = 512


@dataclass(frozen=True)
class Assessment:
    """All that is known of a batch before it is labelled."""

    batch: Batch
    findings: Findings
    scores: HeadScores
    margins: Margins
    seconds: dict[str, float]


class Classifier:
    """Synchronous, and safe to call from several threads."""

    def __init__(self, settings: ClassifierSettings) -> None:
        self.bundle = Bundle.open(settings.bundle)
        self.backend = _open_backend(settings, self.bundle)
        self.knowledge = Knowledge(self.bundle, settings.outlet_list)
        self.topics = TopicStage(self.bundle, self.backend)
        self._inline = InlineStage(self.bundle)
        self._stages: dict[str, Stage] = {"features": self._inline}
        if "bert" in self.bundle.parts:
            self._stages["bert"] = EncoderStage(self.bundle, self.backend)
        self._stages["topics"] = self.topics
        # Pictures come first because knowledge matches their fingerprints.
        self._stages["pictures"] = PictureStage(self.bundle, self.backend)
        self._stages["knowledge"] = self.knowledge

    @classmethod
    def load(
        cls,
        bundle: str | Path = "compact",
        *,
        triton: str | None = None,
        device: Device = "cpu",
        knowledge: Iterable[str | Path] = (),
    ) -> "Classifier":
        classifier = cls(ClassifierSettings(bundle, triton, device))
        if files := list(knowledge):
            classifier.knowledge.add_files(files)
        return classifier

    def classify(self, items: Iterable[str | Item]) -> list[Verdict]:
        """One verdict for each headline or Item, in order."""
        if isinstance(items, str | Item):
            raise InputError("classify takes a list: classify([headline]), not classify(headline)")
        given = [_as_item(item, place) for place, item in enumerate(items)]
        if len(given) <= BATCH_ITEMS:
            return self.classify_timed(given)[0]
        batches = (given[at : at + BATCH_ITEMS] for at in range(0, len(given), BATCH_ITEMS))
        return [verdict for verdicts in self.classify_batches(batches) for verdict in verdicts]

    def classify_batches(self, batches: Iterable[Sequence[Item]]) -> Iterator[list[Verdict]]:
        """The verdicts of each batch, in order, on every core and in bounded memory."""
        return map_in_order(lambda items: self.classify_timed(items)[0], batches)

    def classify_timed(self, items: Sequence[Item]) -> tuple[list[Verdict], dict[str, float]]:
        """One batch on this thread. Also returns the seconds that each stage took."""
        if not items:
            return [], {}
        assessed = self.assess(items)
        batch, findings = assessed.batch, assessed.findings
        started = perf_counter()
        labels = choose_labels(self.bundle.manifest, batch, findings, assessed.margins)
        add_word_evidence(batch, findings, assessed.margins)
        verdicts = write_verdicts(self.bundle.version, batch, findings, assessed.scores, labels)
        self.knowledge.overrule(batch, findings, verdicts)
        return verdicts, assessed.seconds | {"verdicts": perf_counter() - started}

    def assess(self, items: Sequence[Item]) -> Assessment:
        """Signals and scores as arrays, which is what training and calibration work on."""
        started = perf_counter()
        batch = self._inline.prepare(items)
        seconds = {"normalise": perf_counter() - started}
        findings = Findings(len(items))
        for name, stage in self._stages.items():
            started = perf_counter()
            stage.examine(batch, findings)
            seconds[name] = perf_counter() - started
        scores = score(self.bundle.manifest, batch, findings)
        margins = measure_margins(self.bundle.manifest, batch, scores)
        return Assessment(batch, findings, scores, margins, seconds)

    def close(self) -> None:
        self.backend.close()


def _open_backend(settings: ClassifierSettings, bundle: Bundle) -> Backend:
    if not settings.triton:
        return LocalBackend(bundle, settings.device)
    with needs_extra("triton"):
        from newsieve.classifier.triton import TritonBackend
    return TritonBackend(settings.triton, bundle)


def _as_item(given: str | Item, place: int) -> Item:
    if isinstance(given, Item):
        return given
    try:
        return Item(text=given)
    except ValidationError as error:
        raise InputError(f"item {place}: {describe(error)}") from error
