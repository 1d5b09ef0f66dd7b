"""Trains the shipped encoders: a base-size teacher with adapters, and a small student of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from newsieve.features.arrays import Floats
from newsieve.features.odds import probability
from newsieve.models.bert.adapters import add_adapters, apply_weights, trained_weights
from newsieve.models.bert.config import TOKENIZER
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.training.shipped.english import English
from newsieve.training.text.augment import Augmenter
from newsieve.training.text.examples import Examples, balance
from newsieve.training.text.loop import Lesson, Recipe, fit

TRAINED = "trained.safetensors"


@dataclass(frozen=True)
class Base:
    pretrained: str
    exit_layers: tuple[int, ...] = ()

    def load(self, *trained: Path) -> Encoder:
        """As pretrained, or with the mean of what training functions left in those folders."""
        torch.manual_seed(0)
        encoder = load_pretrained(self.pretrained, self.exit_layers)
        if runs := [load_file(folder / TRAINED) for folder in trained]:
            means = {
                key: torch.stack([run[key] for run in runs]).float().mean(0) for key in runs[0]
            }
            apply_weights(encoder, means)
        return encoder


TEACHER = Base("FacebookAI/roberta-base")
ADAPTER_RANK = 16
TEACHER_ROWS_PER_EPOCH = 64_000
TEACHER_RECIPE = Recipe(epochs=3, learning_rate=6e-4, batch_texts=48, dropout=False)

STUDENT = Base("sentence-transformers/all-MiniLM-L6-v2", exit_layers=(1, 3))
STUDENT_RECIPE = Recipe(epochs=3, learning_rate=2e-4, batch_texts=128)

INVENTED_ROWS = 50_000
DISTIL_RECIPE = Recipe(epochs=1, learning_rate=2e-4, batch_texts=128, temperature=2, dropout=False)
# For each head, how much of a real row's target is its label. The rest is the teacher's answer.
LABEL_SHARES = np.array([0.3, 0.3, 0.0], np.float32)

NAME_SWAP_CHANCE = 0.15
# How much each head (satire, claim, false) counts.
HEAD_WEIGHTS = np.array([1.0, 0.2, 1.0], np.float32)


def train_teacher(english: English, folder: Path) -> None:
    encoder = TEACHER.load()
    add_adapters(encoder, ADAPTER_RANK)

    def lesson_for(epoch: int, tokenizer: Tokenizer) -> Lesson:
        examples = draw(english.training, TEACHER_ROWS_PER_EPOCH, seed=epoch)
        return _labels(examples, Augmenter(english.names, seed=epoch), tokenizer)

    _train(TEACHER, encoder, lesson_for, TEACHER_RECIPE, folder)


def train_student(english: English, folder: Path) -> None:
    def lesson_for(epoch: int, tokenizer: Tokenizer) -> Lesson:
        return _labels(english.training, Augmenter(english.names, seed=epoch), tokenizer)

    _train(STUDENT, STUDENT.load(), lesson_for, STUDENT_RECIPE, folder)


def distil(
    english: English, teacher: Callable[[Sequence[str]], Floats], student: Path, folder: Path
) -> None:
    """Teach the student the teacher's log-odds, on the real rows and on invented ones."""
    real, altered = english.training, draw(english.training, INVENTED_ROWS, seed=0)
    texts = [text.headline for text in real.texts]
    texts += Augmenter(english.names, seed=0).invent([text.headline for text in altered.texts])
    if not (answers := folder / "teacher.npy").exists():
        np.save(answers, teacher(texts))
    targets = probability(np.load(answers) / DISTIL_RECIPE.temperature)
    targets[: len(real)] += LABEL_SHARES * (real.targets - targets[: len(real)])
    weights = (real + altered).weights * HEAD_WEIGHTS

    def lesson_for(_: int, tokenizer: Tokenizer) -> Lesson:
        return Lesson(tokenizer.encode(texts), targets, weights)

    _train(STUDENT, STUDENT.load(student), lesson_for, DISTIL_RECIPE, folder)


def draw(examples: Examples, rows: int, seed: int) -> Examples:
    """A sample in which a row's weight becomes its chance, so that none of the time is wasted."""
    chances = examples.weights[:, 0] + (examples.weights[:, 2] > 0).astype(np.float64)
    chosen = np.random.default_rng(seed).choice(len(examples), rows, False, chances / chances.sum())
    sample = examples.take(chosen)
    weights = sample.weights / chances[chosen, None].astype(np.float32) ** 0.5
    return Examples(sample.texts, sample.targets, balance(sample.targets, weights))


def _labels(examples: Examples, augmenter: Augmenter, tokenizer: Tokenizer) -> Lesson:
    texts = (augmenter.swap_names(text.headline, NAME_SWAP_CHANCE) for text in examples.texts)
    return Lesson(tokenizer.encode(texts), examples.targets, examples.weights * HEAD_WEIGHTS)


def _train(
    base: Base,
    encoder: Encoder,
    lesson_for: Callable[[int, Tokenizer], Lesson],
    recipe: Recipe,
    folder: Path,
) -> None:
    save_tokenizer(base.pretrained, folder)
    tokenizer = Tokenizer(folder / TOKENIZER, encoder.config.max_tokens)
    checkpoint = folder / "checkpoint.safetensors"
    fit(encoder, lambda epoch: lesson_for(epoch, tokenizer), recipe, checkpoint)
    save_file(trained_weights(encoder), folder / TRAINED)
