"""Trains the shipped encoders: a base-size teacher with adapters, and a small student."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from newsieve.models.bert.adapters import add_adapters, trained_weights
from newsieve.models.bert.config import TOKENIZER
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.training.shipped.english import English
from newsieve.training.text.augment import Augmenter
from newsieve.training.text.examples import Examples, balance
from newsieve.training.text.loop import Lesson, Recipe, fit

TRAINED = "trained.safetensors"

TEACHER = "FacebookAI/roberta-base"
ADAPTER_RANK = 16
TEACHER_ROWS = 64_000
TEACHER_RECIPE = Recipe(epochs=1, learning_rate=6e-4, batch_texts=48)

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
EXIT_LAYERS = (1, 3)
STUDENT_RECIPE = Recipe(epochs=2, learning_rate=2e-4, batch_texts=128)

NAME_SWAP_CHANCE = 0.3
# How much each head (satire, claim, false) counts.
HEAD_WEIGHTS = np.array([1.0, 0.2, 1.0], np.float32)


def train_teacher(english: English, folder: Path) -> None:
    encoder, tokenizer = _start(TEACHER, (), folder)
    add_adapters(encoder, ADAPTER_RANK)
    examples = draw(english.training, TEACHER_ROWS, seed=0)
    _learn_labels(encoder, tokenizer, examples, english.names, TEACHER_RECIPE, folder)


def train_student(english: English, folder: Path) -> None:
    encoder, tokenizer = _start(STUDENT, EXIT_LAYERS, folder)
    # Words that training never shows keep their meaning only if none of them moves.
    encoder.embeddings.words.requires_grad_(False)
    _learn_labels(encoder, tokenizer, english.training, english.names, STUDENT_RECIPE, folder)


def draw(examples: Examples, rows: int, seed: int) -> Examples:
    """A sample in which a row's weight becomes its chance, so that none of the time is wasted."""
    chances = examples.weights[:, 0] + (examples.weights[:, 2] > 0).astype(np.float64)
    chosen = np.random.default_rng(seed).choice(len(examples), rows, False, chances / chances.sum())
    sample = examples.take(chosen)
    weights = sample.weights / chances[chosen, None].astype(np.float32) ** 0.5
    return Examples(sample.texts, sample.targets, balance(sample.targets, weights))


def _start(name: str, exit_layers: Sequence[int], folder: Path) -> tuple[Encoder, Tokenizer]:
    torch.manual_seed(0)
    encoder = load_pretrained(name, exit_layers)
    save_tokenizer(name, folder)
    return encoder, Tokenizer(folder / TOKENIZER, encoder.config.max_tokens)


def _learn_labels(
    encoder: Encoder,
    tokenizer: Tokenizer,
    examples: Examples,
    names: dict[str, int],
    recipe: Recipe,
    folder: Path,
) -> None:
    def lesson_for(epoch: int) -> Lesson:
        augmenter = Augmenter(names, seed=epoch)
        texts = (augmenter.swap_names(text.headline, NAME_SWAP_CHANCE) for text in examples.texts)
        return Lesson(tokenizer.encode(texts), examples.targets, examples.weights * HEAD_WEIGHTS)

    fit(encoder, lesson_for, recipe, folder / "checkpoint.safetensors")
    save_file(trained_weights(encoder), folder / TRAINED)
