"""Trains the shipped encoders: a small student, a base-size teacher, and the student again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from newsieve.features.arrays import Floats
from newsieve.features.odds import probability
from newsieve.features.passages import lead
from newsieve.features.text import prepare
from newsieve.models.bert.adapters import add_adapters, apply_weights, trained_weights
from newsieve.models.bert.config import TOKENIZER
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.export import export
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.training.shipped.english import English
from newsieve.training.shipped.sampling import draw
from newsieve.training.text.augment import Augmenter
from newsieve.training.text.examples import Examples
from newsieve.training.text.int8_frozen import freeze_in_int8
from newsieve.training.text.loop import Lesson, Recipe, best_device, fast_in_bf16, fit

TRAINED = "trained.safetensors"


@dataclass(frozen=True)
class Base:
    pretrained: str
    exit_layers: tuple[int, ...] = ()

    def load(self, shares: Mapping[Path, float] | None = None) -> Encoder:
        """As pretrained, or with a blend of what training functions left in those folders."""
        torch.manual_seed(0)
        encoder = load_pretrained(self.pretrained, self.exit_layers)
        blend: dict[str, Tensor] = {}
        for folder, share in (shares or {}).items():
            for key, weights in load_file(folder / TRAINED).items():
                blend[key] = share * weights.float() + blend.get(key, 0)
        apply_weights(encoder, blend)
        return encoder

    def export(self, folder: Path, trained: Path) -> None:
        export(self.load({trained: 1}), folder)
        save_tokenizer(self.pretrained, folder)


STUDENT = Base("sentence-transformers/all-MiniLM-L6-v2", exit_layers=(1, 3))
STUDENT_RECIPE = Recipe(epochs=3, learning_rate=2e-4, batch_texts=128)

TEACHER = Base("sentence-transformers/all-mpnet-base-v2")
ADAPTER_RANK = 16
TEACHER_ROWS_PER_EPOCH = 110_000
TEACHER_RECIPE = Recipe(epochs=3, learning_rate=6e-4, batch_texts=64, dropout=False)

REAL_ROWS = 130_000
INVENTED_ROWS = 150_000
DISTIL_RECIPE = Recipe(epochs=2, learning_rate=2e-4, batch_texts=128, temperature=2, dropout=False)
# For each head, how much of a real row's target is its label. The rest is the teacher's answer.
LABEL_SHARES = np.array([0.2, 0.2, 0.0], np.float32)

# How much each head (satire, claim, false) counts.
HEAD_WEIGHTS = np.array([1.0, 0.2, 1.0], np.float32)


def train_student(english: English, folder: Path) -> None:
    _train(STUDENT, STUDENT.load(), lambda _: english.training, STUDENT_RECIPE, folder)


def train_teacher(english: English, student_logits: Floats, folder: Path) -> None:
    encoder = TEACHER.load()
    add_adapters(encoder, ADAPTER_RANK)
    if best_device().type == "cpu" and fast_in_bf16(best_device()):
        freeze_in_int8(encoder)
    sample = partial(draw, english.training, student_logits, TEACHER_ROWS_PER_EPOCH)
    _train(TEACHER, encoder, sample, TEACHER_RECIPE, folder)


def distillation_rows(english: English, student_logits: Floats) -> Examples:
    """Real rows, then invented ones, whose targets mean nothing until the teacher has answered."""
    seed = TEACHER_RECIPE.epochs
    real = draw(english.training, student_logits, REAL_ROWS, seed)
    altered = draw(english.training, student_logits, INVENTED_ROWS, seed + 1)
    invented = Augmenter(english.names, seed).invent([text.headline for text in altered.texts])
    return real + replace(altered, texts=list(map(prepare, invented)))


def distil(rows: Examples, teacher_logits: Floats, student: Path, folder: Path) -> None:
    targets = probability(teacher_logits / DISTIL_RECIPE.temperature)
    targets[:REAL_ROWS] += LABEL_SHARES * (rows.targets - targets)[:REAL_ROWS]
    taught = replace(rows, targets=targets)
    _train(STUDENT, STUDENT.load({student: 1}), lambda _: taught, DISTIL_RECIPE, folder)


def _train(
    base: Base, encoder: Encoder, rows_for: Callable[[int], Examples], recipe: Recipe, folder: Path
) -> None:
    save_tokenizer(base.pretrained, folder)
    tokenizer = Tokenizer(folder / TOKENIZER, encoder.config.max_tokens)

    def lesson_for(epoch: int) -> Lesson:
        rows = rows_for(epoch)
        tokens = tokenizer.encode(map(lead, rows.texts))
        return Lesson(tokens, rows.targets, rows.weights * HEAD_WEIGHTS)

    fit(encoder, lesson_for, recipe, folder / "checkpoint.safetensors")
    save_file(trained_weights(encoder), folder / TRAINED)
