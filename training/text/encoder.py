"""Fine-tunes an encoder on a user's rows: a pretrained one, or the one in a bundle."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers

from newsieve.features import passages
from newsieve.features.arrays import Floats
from newsieve.features.odds import probability
from newsieve.features.text import Text
from newsieve.models.bert.config import TOKENIZER, EncoderConfig, Exit
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.export import export
from newsieve.models.bert.hub_encoder import HubEncoder
from newsieve.models.bert.pretrained import (
    fetch,
    from_transformers,
    has_bert_layers,
    save_tokenizer,
)
from newsieve.models.bert.signals import encoder_signals
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.bert.weights import load_encoder
from newsieve.models.manifest import HEADS
from newsieve.schemas.errors import SettingsError
from newsieve.training.text.examples import Examples
from newsieve.training.text.loop import Lesson, Recipe, Trainable, best_device, fit, predict
from newsieve.training.text.settings import SMALL_ENCODER, TrainSettings
from newsieve.training.text.thresholds import exit_bound

EXIT_LAYER = 2
LOST_AT_EXIT = 0.01
# A few easy rows must not let text leave that the exit takes for positive.
HIGHEST_EXIT_BOUND = -1.0
# Wider encoders are thrown off by the steps that narrow ones need.
RATE_TIMES_WIDTH = 0.03


@dataclass(frozen=True)
class TunedEncoder:
    encoder: Trainable
    tokenizer: Tokenizer
    tokenizer_file: Path

    def signals(self, texts: Sequence[Text]) -> dict[str, Floats]:
        return encoder_signals(texts, HEADS, self.tokenizer, self._encode)

    def set_exits(self, held_out: Examples) -> None:
        """Let text leave early only where nearly no positive held-out row would."""
        tokens = self.tokenizer.encode(map(passages.lead, held_out.texts))
        exits = []
        for exit, logits in zip(
            self.encoder.config.exits, predict(self.encoder, tokens), strict=False
        ):
            bounds = dict(exit.bounds)
            for head in held_out.heads:
                column = HEADS.index(head)
                positive = held_out.targets[:, column] > 0.5
                # Where a claim head guards the exit, text that leaves cannot be flagged as false.
                if positive.any() and not (head == "false" and "claim" in bounds):
                    bound = exit_bound(logits[positive, column], LOST_AT_EXIT)
                    bounds[head] = min(bound, HIGHEST_EXIT_BOUND)
            exits.append(Exit(after_layer=exit.after_layer, bounds=bounds))
        self.encoder.config = self.encoder.config.model_copy(update={"exits": tuple(exits)})

    def save(self, folder: Path) -> None:
        if isinstance(self.encoder, HubEncoder):
            self.encoder.save(folder)
        else:
            export(self.encoder, folder)
        shutil.copyfile(self.tokenizer_file, folder / TOKENIZER)

    def _encode(self, tokens: Tokens) -> Floats:
        return self.encoder.config.blend(list(predict(self.encoder, tokens)))


def tune_pretrained(examples: Examples, settings: TrainSettings, work: Path) -> TunedEncoder:
    name = settings.encoder or SMALL_ENCODER
    torch.manual_seed(settings.seed)
    model = fetch(transformers.AutoModel, name)
    if type(model.config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING or getattr(
        model.config, "is_encoder_decoder", False
    ):
        raise SettingsError(f"{name} is not a text encoder. Choose one such as {SMALL_ENCODER}.")
    encoder = (
        from_transformers(model, [EXIT_LAYER]) if has_bert_layers(model) else HubEncoder(model)
    )
    work.mkdir(parents=True, exist_ok=True)
    save_tokenizer(name, work)
    tokenizer = Tokenizer(work / TOKENIZER, encoder.config.max_tokens)
    _fit(encoder, _lesson(examples, tokenizer), RATE_TIMES_WIDTH, settings, work)
    return TunedEncoder(encoder, tokenizer, work / TOKENIZER)


def tune_part(part: Path, examples: Examples, settings: TrainSettings, work: Path) -> TunedEncoder:
    """Small steps, with the encoder's own first answers as the labels of its other heads."""
    by_transformers = EncoderConfig.read(part).run_by_transformers
    encoder = HubEncoder.load(part) if by_transformers else load_encoder(part)
    tokenizer = Tokenizer(part / TOKENIZER, encoder.config.max_tokens)
    lesson = _lesson(examples, tokenizer)
    unlabelled = ~lesson.weights.any(axis=0)
    lesson.targets[:, unlabelled] = probability(predict(encoder, lesson.tokens)[-1][:, unlabelled])
    lesson.weights[:, unlabelled] = 1
    _fit(encoder, lesson, RATE_TIMES_WIDTH / 3, settings, work)
    return TunedEncoder(encoder, tokenizer, part / TOKENIZER)


def _lesson(examples: Examples, tokenizer: Tokenizer) -> Lesson:
    """Each text's lead, and the passages of its body under the same label."""
    pieces = [
        [passages.lead(text), *(passages.passages(text) if passages.has_body(text) else [])]
        for text in examples.texts
    ]
    counts = [len(piece) for piece in pieces]
    return Lesson(
        tokenizer.encode(passage for piece in pieces for passage in piece),
        np.repeat(examples.targets, counts, axis=0),
        np.repeat(examples.weights, counts, axis=0),
    )


def _fit(
    encoder: Trainable, lesson: Lesson, rate_times_width: float, settings: TrainSettings, work: Path
) -> None:
    if isinstance(encoder, Encoder):
        encoder.embeddings.words.requires_grad_(False)
    texts = len(lesson.targets)
    largest_batch = 128 if best_device().type == "cuda" else 64
    recipe = Recipe(
        epochs=settings.epochs or (4 if texts < 2_000 else 3 if texts < 10_000 else 2),
        learning_rate=rate_times_width / encoder.config.width,
        batch_texts=int(np.clip(texts // 200, 16, largest_batch)),
        seed=settings.seed,
    )
    fit(encoder, lambda _: lesson, recipe, work / "checkpoint.safetensors")
