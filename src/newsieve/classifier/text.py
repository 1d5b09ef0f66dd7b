"""The stage that reads an item's words: inline features, and the encoder."""

from collections.abc import Sequence

import numpy as np

from newsieve.classifier.backend import Backend
from newsieve.classifier.findings import Batch, Findings
from newsieve.features.arrays import Floats
from newsieve.features.language import detect_languages
from newsieve.features.text import prepare
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.signals import encoder_signals
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.bundle import Bundle
from newsieve.models.lexicon.model import LexiconModel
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
    """The encoder's signals, for the languages that it reads."""

    def __init__(self, bundle: Bundle, backend: Backend) -> None:
        folder = bundle.parts["bert"]
        self._tokenizer = Tokenizer(folder / TOKENIZER, EncoderConfig.read(folder).max_tokens)
        self._backend = backend
        languages = bundle.manifest.languages
        self._languages = {code for code, language in languages.items() if language.encoder}
        self._heads = {head for code in self._languages for head in languages[code].heads}

    def examine(self, batch: Batch, findings: Findings) -> None:
        rows = np.flatnonzero([language in self._languages for language in batch.languages])
        texts = [batch.texts[row] for row in rows.tolist()]
        signals = encoder_signals(texts, self._heads, self._tokenizer, self._encode)
        for signal, values in signals.items():
            findings.report(signal, rows, values)

    def _encode(self, tokens: Tokens) -> Floats:
        return self._backend.run("bert", {"ids": tokens.ids, "lengths": tokens.lengths})["logits"]
