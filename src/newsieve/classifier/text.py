"""The stage that reads an item's words: inline features, and the encoder."""

from collections.abc import Sequence

import numpy as np

from newsieve.classifier.backend import Backend
from newsieve.classifier.findings import Batch, Findings
from newsieve.features import passages
from newsieve.features.arrays import Floats, Indices
from newsieve.features.language import detect_languages
from newsieve.features.odds import probability
from newsieve.features.text import Text, prepare
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.models.bundle import Bundle
from newsieve.models.lexicon.model import LexiconModel
from newsieve.models.manifest import HEADS
from newsieve.schemas import Item


class InlineStage:
    """The lexicon, term, spelling and complexity signals, by the tables of each language."""

    def __init__(self, bundle: Bundle) -> None:
        self._models = {
            language: LexiconModel.load(bundle.parts["lexicon"], language)
            for language in bundle.manifest.languages
        }
        self._signals = list(
            dict.fromkeys(
                name for model in self._models.values() for name in model.read([]).signals
            )
        )

    def prepare(self, items: Sequence[Item]) -> Batch:
        texts = [prepare(item.text, item.body) for item in items]
        dictionaries = {language: model.dictionary for language, model in self._models.items()}
        declared = [item.language for item in items]
        return Batch(items, texts, detect_languages(texts, declared, dictionaries))

    def examine(self, batch: Batch, findings: Findings) -> None:
        for signal in self._signals:
            findings.column(signal)
        for language, model in self._models.items():
            rows = batch.rows_in(language)
            if not len(rows):
                continue
            reading = model.read([batch.texts[row] for row in rows.tolist()])
            for signal, values in reading.signals.items():
                findings.report(signal, rows, values)
            findings.readings.append((rows, reading))


class EncoderStage:
    """`bert.<head>` for the headline, and `bert.body_<head>` for passages of the body."""

    def __init__(self, bundle: Bundle, backend: Backend) -> None:
        folder = bundle.parts["bert"]
        self._tokenizer = Tokenizer(folder / TOKENIZER, EncoderConfig.read(folder).max_tokens)
        self._backend = backend
        self._languages = {
            code: language
            for code, language in bundle.manifest.languages.items()
            if language.encoder
        }

    def examine(self, batch: Batch, findings: Findings) -> None:
        rows = np.flatnonzero([language in self._languages for language in batch.languages])
        texts = [batch.texts[row] for row in rows.tolist()]
        long = np.flatnonzero([passages.has_body(text) for text in texts])
        leads, bodies = self._encode(texts, long)
        for column, head in enumerate(HEADS):
            if any(head in language.heads for language in self._languages.values()):
                findings.report(f"bert.{head}", rows, probability(leads[:, column]))
                if head != "claim":
                    findings.report(f"bert.body_{head}", rows[long], probability(bodies[:, column]))

    def _encode(self, texts: Sequence[Text], long: Indices) -> tuple[Floats, Floats]:
        """The log-odds of each lead, and their mean over the passages of each long text."""
        empty = np.zeros((0, len(HEADS)), np.float32)
        if not texts:
            return empty, empty
        pieces = [passages.passages(texts[row]) for row in long.tolist()]
        tokens = self._tokenizer.encode(
            [*map(passages.lead, texts), *(passage for piece in pieces for passage in piece)]
        )
        logits = self._backend.run("bert", {"ids": tokens.ids, "lengths": tokens.lengths})["logits"]
        if not pieces:
            return logits, empty
        counts = np.array([len(piece) for piece in pieces])
        sums = np.add.reduceat(logits[len(texts) :], np.cumsum(counts) - counts)
        return logits[: len(texts)], sums / counts[:, None].astype(np.float32)
