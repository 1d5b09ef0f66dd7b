"""Fits one language's lexicons and its linear model of terms."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression

from newsieve.features.arrays import Floats, Mask
from newsieve.features.lexicon import Lexicon
from newsieve.features.terms import term_keys, weigh_terms
from newsieve.features.words import Keys, Words, index_words
from newsieve.models.lexicon.model import LEXICON_SUFFIXES, HeadTables, LexiconModel
from newsieve.models.manifest import HEADS, Head
from newsieve.schemas.errors import InputError
from newsieve.training.text.dictionary import build_dictionary
from newsieve.training.text.examples import Examples

MOST_TERMS = 130_000
PRIOR_SCALE = 0.3
# Inverse strengths of the penalty. Wording says little of truth, so that fit is held back.
FREEDOM: dict[Head, float] = {"satire": 10.0, "claim": 10.0, "false": 2.0}


def fit_lexicon_model(language: str, examples: Examples) -> LexiconModel:
    terms, idf = _choose_terms(index_words([text.words for text in examples.texts], language))
    dictionary = build_dictionary(language, examples.texts)
    return adapt_lexicon_model(LexiconModel(language, dictionary, terms, idf, {}), examples)


def adapt_lexicon_model(model: LexiconModel, examples: Examples) -> LexiconModel:
    """Fit the heads that the examples have labels for. The others stay exactly as they are."""
    words = index_words([text.words for text in examples.texts], model.language)
    weighted = weigh_terms(words, model.terms, model.idf)
    matrix = csr_matrix(
        (weighted.values, (weighted.texts, weighted.columns)), (len(examples), len(model.terms))
    )
    heads = dict(model.heads)
    for head in examples.heads:
        weights = examples.weights[:, HEADS.index(head)]
        positive = examples.targets[:, HEADS.index(head)] > 0.5
        rows = weights > 0
        before = heads.get(head)
        prior = before.term_weights if before else np.zeros(len(model.terms), np.float32)
        term_weights, bias = _fit_terms(
            matrix[rows], positive[rows], weights[rows], prior, FREEDOM[head]
        )
        if before:
            heads[head] = replace(before, term_weights=term_weights, bias=bias)
        else:
            counted = rows[words.owners] & (head in LEXICON_SUFFIXES)
            raw, root = (
                Lexicon.fit(keys[counted], positive[words.owners][counted])
                for keys in (words.raw, words.root)
            )
            heads[head] = HeadTables(term_weights, bias, raw, root)
    return replace(model, heads=heads)


def _choose_terms(words: Words) -> tuple[Keys, Floats]:
    """The terms that most texts have, with their inverse document frequency."""
    in_text = np.sort((term_keys(words).astype(np.int64) << 31 | words.owners).ravel())
    keys = in_text[np.diff(in_text, prepend=-1) > 0] >> 31
    terms, texts = np.unique(keys, return_counts=True)
    if not (texts >= 2).any():
        raise InputError("no two rows share a word, so there is nothing to learn from.")
    kept = np.sort(np.argsort(-texts, kind="stable")[: min(MOST_TERMS, (texts >= 2).sum())])
    idf = 1 + np.log((1 + len(words.counts)) / (1 + texts[kept]))
    return terms[kept].astype(np.uint32), idf.astype(np.float16).astype(np.float32)


def _fit_terms(
    matrix: csr_matrix, positive: Mask, weights: Floats, prior: Floats, freedom: float
) -> tuple[Floats, float]:
    """The prior weights' log-odds are one more input, so a few rows need only correct them."""
    model = LogisticRegression(C=freedom, solver="liblinear", dual=True, tol=0.01, random_state=0)
    inputs = hstack([matrix, csr_matrix((matrix @ prior)[:, None] * PRIOR_SCALE)], format="csr")
    *corrections, trust = model.fit(inputs, positive, sample_weight=weights).coef_[0]
    fitted = np.array(corrections) + trust * PRIOR_SCALE * prior
    return fitted.astype(np.float32), float(model.intercept_[0])
