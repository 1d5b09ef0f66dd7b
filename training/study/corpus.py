"""The paper's features. What is learnt from rows is learnt from one fold's training rows alone."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.features.lexicon import Lexicon
from newsieve.features.style import complexity, count_sentences, spelling
from newsieve.features.text import Text
from newsieve.features.words import index_words
from newsieve.feeds.events import site_name
from newsieve.schemas import Item
from newsieve.training.text.dictionary import build_dictionary

# The lengths of each set's n-grams, in the paper's order: its Set1, Set2 and Set3.
FEATURE_SETS = {"bigrams": (2,), "bag of words": (1,), "unigrams + bigrams": (1, 2)}
LEXICON_FOLDS = 4
SOURCES_KEPT = 100


class Corpus:
    """Each method returns a row for every text, having learnt from the `training` rows only."""

    def __init__(
        self, items: Sequence[Item], texts: Sequence[Text], positive: Mask, language: str
    ) -> None:
        self.positive = positive
        self._texts, self._language = texts, language
        self._words = index_words([text.words for text in texts], language)
        self._sentences = count_sentences(texts)
        self._sources = np.array([_source_fields(item) for item in items], object)
        joined = [" ".join(text.words) for text in texts]
        self._counts = {length: _count_ngrams(joined, length) for length in (1, 2)}

    def main_features(self, training: Indices) -> Floats:
        """The raw and root lexicon scores, and the spelling and complexity scores, standardised."""
        dictionary = build_dictionary(self._language, [self._texts[row] for row in training])
        features = np.column_stack(
            [
                self._lexicon_scores(training),
                spelling(self._words, self._sentences, dictionary),
                complexity(self._words, self._sentences),
            ]
        )
        scaled: Floats = StandardScaler().fit(features[training]).transform(features)
        return scaled

    def ngram_features(self, training: Indices, feature_set: str, terms: int) -> Floats:
        """TF-IDF of the n-grams that the most training rows have."""
        counts = sparse.hstack([self._counts[n] for n in FEATURE_SETS[feature_set]], format="csr")
        rows_with = np.bincount(counts[training].indices, minlength=1)
        counts = counts[:, np.argsort(-rows_with, kind="stable")[:terms]]
        weighted: Floats = TfidfTransformer().fit(counts[training]).transform(counts).toarray()
        return weighted

    def source_features(self, training: Indices) -> Floats:
        encoder = OneHotEncoder(
            sparse_output=False,
            dtype=np.float32,
            handle_unknown="ignore",
            max_categories=SOURCES_KEPT,
        )
        encoded: Floats = encoder.fit(self._sources[training]).transform(self._sources)
        return encoded

    def _lexicon_scores(self, training: Indices) -> Floats:
        # A lexicon knows its own rows too well. Classifiers would trust that, and then fail on
        # new rows, so each training row is scored by a lexicon of the other training rows.
        scores = self._scored_by_lexicons_of(training)
        for fold in range(LEXICON_FOLDS):
            held = training[fold::LEXICON_FOLDS]
            scores[held] = self._scored_by_lexicons_of(np.setdiff1d(training, held))[held]
        return scores

    def _scored_by_lexicons_of(self, rows: Indices) -> Floats:
        words = self._words
        learnt = np.isin(words.owners, rows)
        positive = self.positive[words.owners[learnt]]
        return np.column_stack(
            [
                Lexicon.fit(keys[learnt], positive).score(keys, words)
                for keys in (words.raw, words.root)
            ]
        )


def _source_fields(item: Item) -> tuple[str, str, str]:
    """The paper's Source, MainCategory and NewsSite."""
    return item.source or "", item.category or "", site_name(item.url or "")


def _count_ngrams(texts: Sequence[str], length: int) -> sparse.csr_matrix:
    """Hashing needs no vocabulary, so one count serves every fold and tells it nothing."""
    counter = HashingVectorizer(
        ngram_range=(length, length),
        token_pattern=r"\S+",
        lowercase=False,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    return counter.transform(texts)
