"""Trains the shipped encoders: a base-size teacher with adapters, and the small student of it.

Each is trained once on all the text, to ship, and once without each fold, to learn how it behaves
on outlets that it never saw. A finished run leaves its files in the work folder and is not redone.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from newsieve.features.odds import probability
from newsieve.models.bert.adapters import add_adapters, trained_weights
from newsieve.models.bert.config import TOKENIZER
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.training.shipped.english import English
from newsieve.training.text.augment import Augmenter
from newsieve.training.text.loop import Lesson, Recipe, fit, predict

log = logging.getLogger(__name__)

# How much each head (satire, claim, false) counts. Few rows have a label for the last.
HEAD_WEIGHTS = np.array([1.0, 0.2, 1.0], np.float32)


@dataclass(frozen=True)
class Plan:
    teacher: str = "FacebookAI/roberta-base"
    adapter_rank: int = 16
    teacher_recipe: Recipe = field(default=Recipe(epochs=3, learning_rate=1e-3, batch_texts=256))
    name_swap_chance: float = 0.5
    invented_copies: int = 4
    student: str = "sentence-transformers/all-MiniLM-L6-v2"
    exit_layers: tuple[int, ...] = (1, 3)
    student_recipe: Recipe = field(
        default=Recipe(epochs=4, learning_rate=3e-4, batch_texts=512, temperature=2.0)
    )


@dataclass(frozen=True)
class Run:
    """The files of one model. `fold` is the one left out, or None for the model that ships."""

    work: Path
    role: str
    fold: int | None

    @property
    def folder(self) -> Path:
        return self.work / f"{self.role}-{'all' if self.fold is None else self.fold}"

    @property
    def weights(self) -> Path:
        return self.folder / "trained.safetensors"

    @property
    def logits(self) -> Path:
        """[stages, texts, heads], for all the English text. Written last."""
        return self.folder / "logits.npy"

    @property
    def invented_logits(self) -> Path:
        return self.folder / "invented.npy"


def train_teacher(english: English, plan: Plan, run: Run) -> None:
    encoder, tokenizer = _start(plan.teacher, (), run)
    add_adapters(encoder, plan.adapter_rank)
    examples = english.without(run.fold)
    texts = [text.headline for text in examples.texts]

    def lesson_for(epoch: int) -> Lesson:
        augmenter = Augmenter(english.names, seed=epoch)
        varied = (augmenter.swap_names(text, plan.name_swap_chance) for text in texts)
        return Lesson(tokenizer.encode(varied), examples.targets, examples.weights * HEAD_WEIGHTS)

    fit(encoder, lesson_for, plan.teacher_recipe, run.folder / "checkpoint.safetensors")
    invented = [
        predict(encoder, tokenizer.encode(_invent(english, texts, copy)))[-1]
        for copy in range(plan.invented_copies)
    ]
    np.save(run.invented_logits, np.array(invented, np.float16))
    _finish(english, encoder, tokenizer, run)


def train_student(english: English, plan: Plan, teacher: Run, run: Run) -> None:
    encoder, tokenizer = _start(plan.student, plan.exit_layers, run)
    # Words that training never shows keep their meaning only if none of them moves.
    encoder.embeddings.words.requires_grad_(False)
    examples = english.without(run.fold)
    texts = [text.headline for text in examples.texts]
    real_logits = np.load(teacher.logits)[-1, english.folds != run.fold]
    invented_logits = np.load(teacher.invented_logits)
    # The teacher answers every head, also where there is no label.
    weights = np.where(examples.weights > 0, examples.weights, 0.1) * HEAD_WEIGHTS

    def lesson_for(epoch: int) -> Lesson:
        copy = epoch % len(invented_logits)
        logits = np.concatenate([real_logits, invented_logits[copy]])
        return Lesson(
            tokenizer.encode([*texts, *_invent(english, texts, copy)]),
            probability(logits / plan.student_recipe.temperature),
            np.tile(weights, (2, 1)).astype(np.float32),
        )

    fit(encoder, lesson_for, plan.student_recipe, run.folder / "checkpoint.safetensors")
    _finish(english, encoder, tokenizer, run)


def _start(name: str, exit_layers: Sequence[int], run: Run) -> tuple[Encoder, Tokenizer]:
    log.info("training %s", run.folder.name)
    run.folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    encoder = load_pretrained(name, exit_layers)
    save_tokenizer(name, run.folder)
    return encoder, Tokenizer(run.folder / TOKENIZER, encoder.config.max_tokens)


def _invent(english: English, texts: Sequence[str], copy: int) -> list[str]:
    return Augmenter(english.names, seed=1000 + copy).invent(texts)


def _finish(english: English, encoder: Encoder, tokenizer: Tokenizer, run: Run) -> None:
    save_file(trained_weights(encoder), run.weights)
    tokens = tokenizer.encode(text.headline for text in english.examples.texts)
    np.save(run.logits, predict(encoder, tokens).astype(np.float16))
