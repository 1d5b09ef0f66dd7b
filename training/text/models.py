"""Trains one language's text models on some examples, from nothing or from a bundle's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from newsieve.features.arrays import Floats
from newsieve.features.text import Text
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.serving import open_encoder
from newsieve.models.bert.signals import encoder_signals
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.models.bundle import Bundle
from newsieve.models.lexicon.model import LexiconModel
from newsieve.models.manifest import HEADS
from newsieve.schemas.errors import SettingsError, needs_extra
from newsieve.training.text.examples import Examples
from newsieve.training.text.lexicon import adapt_lexicon_model, fit_lexicon_model
from newsieve.training.text.settings import TrainSettings

if TYPE_CHECKING:
    from newsieve.training.text.encoder import TunedEncoder

EncoderReader = Callable[[Sequence[Text]], dict[str, Floats]]


@dataclass(frozen=True)
class TextModels:
    lexicon: LexiconModel
    tuned: "TunedEncoder | None"
    kept: EncoderReader | None
    """The base bundle's encoder, where it reads the language and is not tuned."""

    def read(self, texts: Sequence[Text]) -> dict[str, Floats]:
        encoder = self.tuned.signals if self.tuned else self.kept
        return self.lexicon.read(texts).signals | (encoder(texts) if encoder else {})


class TextTrainer:
    def __init__(self, language: str, base: Bundle | None, settings: TrainSettings) -> None:
        self._language = language
        self._settings = settings
        known = base.manifest.languages.get(language) if base else None
        self._lexicon = (
            LexiconModel.load(base.parts["lexicon"], language) if base and known else None
        )
        self._encoder = base.parts["bert"] if base and known and known.encoder else None
        usual = "bert" if settings.encoder or self._encoder else "lexicon"
        self.tunes_encoder = (settings.model or usual) == "bert"
        self.has_encoder = self.tunes_encoder or self._encoder is not None
        if settings.encoder and not self.tunes_encoder:
            raise SettingsError("--encoder goes with --model bert.")
        replaces_encoder = self.tunes_encoder and (settings.encoder or not self._encoder)
        if base and "bert" in base.parts and replaces_encoder:
            raise SettingsError(
                f"a bundle has one encoder, and a new one for {language} would undo what "
                f"{base.manifest.name} knows. Leave out --from, or use --model lexicon."
            )

    def fit(self, examples: Examples, work: Path) -> TextModels:
        tuned = self._tune(examples, work) if self.tunes_encoder else None
        kept = read_with(self._encoder) if self._encoder and not tuned else None
        return TextModels(self.fit_lexicon(examples), tuned, kept)

    def fit_lexicon(self, examples: Examples) -> LexiconModel:
        if self._lexicon:
            return adapt_lexicon_model(self._lexicon, examples)
        return fit_lexicon_model(self._language, examples)

    def _tune(self, examples: Examples, work: Path) -> "TunedEncoder":
        with needs_extra("torch"):
            from newsieve.training.text.encoder import tune_part, tune_pretrained
        if self._encoder:
            return tune_part(self._encoder, examples, self._settings, work)
        return tune_pretrained(examples, self._settings, work)


def read_with(part: Path) -> EncoderReader:
    """The signals of a bundle's encoder, as it is served."""
    tokenizer = Tokenizer(part / TOKENIZER, EncoderConfig.read(part).max_tokens)
    return partial(encoder_signals, heads=HEADS, tokenizer=tokenizer, encode=open_encoder(part))
