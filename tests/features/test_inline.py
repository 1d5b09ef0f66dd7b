import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.lexicon import Lexicon
from newsieve.features.style import complexity, count_sentences, spelling
from newsieve.features.terms import term_keys, weigh_terms
from newsieve.features.text import prepare
from newsieve.features.words import index_words, keys_of


def indexed(*texts):
    prepared = [prepare(text) for text in texts]
    return index_words([text.words for text in prepared], "en"), count_sentences(prepared)


def test_complexity_is_the_papers_formula():
    # Eight words in two sentences, of which two have more than nine letters.
    words, sentences = indexed("Dr. Who met Parliament. It was extraordinary today")
    assert complexity(words, sentences) == pytest.approx([(8 / 2 + 100 * 2 / 8) / 10])


def test_spelling_counts_errors_per_sentence_and_accepts_a_known_root():
    dictionary = keys_of(["the", "dog", "walk"])
    words, sentences = indexed("The dogs walked 12. Teh dgo wlaked", "The dog")
    assert spelling(words, sentences, dictionary).tolist() == [1.5, 0]


def test_a_lexicon_score_is_the_mean_smoothed_log_odds():
    corpus, _ = indexed("goose goose goose", "tax tax tax")
    lexicon = Lexicon.fit(corpus.raw, corpus.owners == 0)
    words, _ = indexed("goose unknown", "tax", "")
    assert lexicon.score(words.raw, words) == pytest.approx([np.log(4) / 2, -np.log(4), 0])


def test_the_root_lexicon_knows_forms_that_it_never_saw():
    corpus, _ = indexed("walked walked walked", "tax tax tax")
    words, _ = indexed("walking")
    assert Lexicon.fit(corpus.root, corpus.owners == 0).score(words.root, words) > 1
    assert Lexicon.fit(corpus.raw, corpus.owners == 0).score(words.raw, words) == 0


@given(st.lists(st.text("abc ", max_size=30), min_size=1, max_size=6))
def test_a_texts_terms_have_unit_length_and_ignore_its_neighbours(texts):
    words, _ = indexed(*texts)
    vocabulary = np.unique(term_keys(words))
    idf = np.linspace(1, 3, len(vocabulary), dtype=np.float32)
    together = weigh_terms(words, vocabulary, idf)
    for row, text in enumerate(texts):
        alone = weigh_terms(indexed(text)[0], vocabulary, idf)
        assert together.columns[together.texts == row].tolist() == alone.columns.tolist()
        assert together.values[together.texts == row].tolist() == alone.values.tolist()
        assert (alone.values**2).sum() == pytest.approx(1 if text.strip() else 0, abs=1e-5)
