"""Word vectors whose sum over a text comes close to a sentence encoder's vector for it."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from newsieve.features.arrays import Floats
from newsieve.features.text import split_words
from newsieve.features.words import Keys, index_words, look_up
from newsieve.schemas.errors import needs_extra

Teacher = Callable[[Sequence[str]], Floats]

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
_TEACHER_TOKENS = 48
_BATCH_TOKENS = 2048
_RIDGE = 0.5
_SOLVER_STEPS = 15


def pretrained_teacher(texts: Sequence[str]) -> Floats:
    """The encoder's mean token vectors. Texts of one length go together, with no padding."""
    with needs_extra("torch"):
        import torch
        from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    ids = tokenizer(list(texts), truncation=True, max_length=_TEACHER_TOKENS)["input_ids"]
    vectors = np.zeros((len(texts), encoder.config.hidden_size), np.float32)
    by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    with torch.inference_mode():
        for length, run in groupby(by_length, key=lambda row: len(ids[row])):
            rows, size = list(run), _BATCH_TOKENS // length
            for batch in (rows[at : at + size] for at in range(0, len(rows), size)):
                states = encoder(torch.tensor([ids[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(dim=1).numpy()
    return vectors


def distil(texts: Sequence[str], teacher: Teacher, size: int, width: int) -> tuple[Keys, Floats]:
    """The commonest roots of some normalised texts, and a vector for each.

    Each starts as the teacher's vector for the word alone, scaled by its rarity. A ridge
    regression then moves them all towards what the teacher makes of whole texts.
    """
    word_lists = [split_words(text) for text in texts]
    roots, forms, counts = _vocabulary(word_lists, size)
    rarity = (np.log(len(texts) / counts).clip(0.3) / 10).astype(np.float32)
    alone = _centred(teacher(forms))

    words = index_words(word_lists, "en")
    columns, known = look_up(roots, words.root)
    places = (words.owners[known], columns[known])
    present = sparse.csr_array((np.ones(known.sum(), np.float32), places), (len(texts), len(roots)))
    design = present.sign() * rarity
    lengths = np.linalg.norm(design @ alone, axis=1, keepdims=True).clip(1e-3)
    design = (design / lengths).tocsr()
    vectors = (alone + _ridge(design, _centred(teacher(texts)) - design @ alone)) * rarity[:, None]

    principal = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    # A random rotation spreads the variance evenly, as two bits a number require.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width))).Q
    return roots, (vectors @ principal @ rotation).astype(np.float32)


def _vocabulary(word_lists: list[list[str]], size: int) -> tuple[Keys, list[str], Floats]:
    """Sorted roots, the commonest form of each, and how often each occurs."""
    spelled = Counter(word for words in word_lists for word in words if not word.isdigit())
    commonest = [word for word, _ in spelled.most_common()]
    forms: dict[int, str] = {}
    counts: Counter[int] = Counter()
    for word, root in zip(commonest, index_words([commonest], "en").root.tolist(), strict=True):
        forms.setdefault(root, word)
        counts[root] += spelled[word]
    roots = sorted(root for root, _ in counts.most_common(size))
    occurrences = np.array([counts[root] for root in roots], np.float32)
    return np.array(roots, np.uint32), [forms[root] for root in roots], occurrences


def _centred(vectors: Floats) -> Floats:
    unit = normalize(vectors)
    centred: Floats = normalize(unit - unit.mean(axis=0))
    return centred


def _ridge(design: sparse.csr_array, targets: Floats) -> Floats:
    """Conjugate gradients on every column at once, which scipy's solvers do not offer."""
    diagonal = (design * design).sum(axis=0)[:, None] + _RIDGE
    residual = design.T @ targets
    solution: Floats = np.zeros_like(residual)
    direction = residual / diagonal
    energy = (residual * direction).sum()
    for _ in range(_SOLVER_STEPS):
        pushed = design.T @ (design @ direction) + _RIDGE * direction
        step = energy / (direction * pushed).sum()
        solution += step * direction
        residual -= step * pushed
        previous, energy = energy, (residual * residual / diagonal).sum()
        direction = residual / diagonal + energy / previous * direction
    return solution
