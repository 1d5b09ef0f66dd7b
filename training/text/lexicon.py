"""Fits one language's lexicons and its linear model of terms."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from newsieve.features.arrays import Floats, Mask
from newsieve.features.lexicon import Lexicon
from newsieve.features.terms import term_keys, weigh_terms
from newsieve.features.words import Keys, Words, index_words
from newsieve.models.lexicon.model import LEXICON_SUFFIXES, HeadTables, LexiconModel
from newsieve.models.manifest import HEADS, Head
from newsieve.training.text.dictionary import build_dictionary
from newsieve.training.text.examples import Examples

MOST_TERMS = 130_000
# Inverse strengths of the penalty. Wording says little of a claim's truth, so that fit is held back.
FREEDOM: dict[Head, float] = {"satire": 10.0, "claim": 10.0, "false": 2.0}


def fit_lexicon_model(language: str, examples: Examples) -> LexiconModel:
    words = index_words([text.words for text in examples.texts], language)
    terms, idf = _choose_terms(words)
    weighted = weigh_terms(words, terms, idf)
    matrix = csr_matrix(
        (weighted.values, (weighted.texts, weighted.columns)), shape=(len(examples), len(terms))
    )
    heads = {}
    for head in examples.heads:
        weights = examples.weights[:, HEADS.index(head)]
        positive = examples.targets[:, HEADS.index(head)] > 0.5
        labelled = weights > 0
        term_weights, bias = _fit_terms(
            matrix[labelled], positive[labelled], weights[labelled], FREEDOM[head]
        )
        counted = labelled[words.owners] & (head in LEXICON_SUFFIXES)
        in_positive = positive[words.owners][counted]
        heads[head] = HeadTables(
            term_weights,
            bias,
            raw=Lexicon.fit(words.raw[counted], in_positive),
            root=Lexicon.fit(words.root[counted], in_positive),
        )
    return LexiconModel(language, build_dictionary(language, examples.texts), terms, idf, heads)


def _choose_terms(words: Words) -> tuple[Keys, Floats]:
    """The terms that most texts have, with their inverse document frequency."""
    in_text = np.sort((term_keys(words).astype(np.int64) << 31 | words.owners).ravel())
    keys = in_text[np.diff(in_text, prepend=-1) > 0] >> 31
    terms, texts = np.unique(keys, return_counts=True)
    kept = np.sort(np.argsort(-texts, kind="stable")[: min(MOST_TERMS, (texts >= 2).sum())])
    idf = 1 + np.log((1 + len(words.counts)) / (1 + texts[kept]))
    return terms[kept].astype(np.uint32), idf.astype(np.float16).astype(np.float32)


def _fit_terms(
    matrix: csr_matrix, positive: Mask, weights: Floats, freedom: float
) -> tuple[Floats, float]:
    model = LogisticRegression(C=freedom, solver="liblinear", dual=True, tol=0.01, random_state=0)
    model.fit(matrix, positive, sample_weight=weights)
    return model.coef_[0].astype(np.float32), float(model.intercept_[0])
