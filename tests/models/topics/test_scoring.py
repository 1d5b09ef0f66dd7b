from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.models.topics.scoring import NO_TOPIC, ClassScorer, TopicFinder
from support.planted_topics import WORDS, documents, planted_snapshot, texts_of, themes


@pytest.fixture(scope="module")
def snapshot():
    return planted_snapshot()


@pytest.fixture(scope="module")
def scorer(snapshot):
    return ClassScorer(list(snapshot.classes.values()))


def test_a_text_gets_the_topic_that_it_was_drawn_from(snapshot):
    for theme in themes(3):
        found = TopicFinder(snapshot.model)(documents([*texts_of([theme], 20), theme.words[0]]))
        assert set(found) == {theme.cosines(snapshot.model).argmax()}


def test_both_scores_lean_to_the_class_that_has_the_texts_topic(scorer):
    false, shared, true = (scorer(documents(texts_of([it], 20))).margins() for it in themes(3))
    assert false.min() > 0.3
    assert true.max() < -0.3
    assert np.abs(shared.mean(axis=0)).max() < 0.2


def test_the_cosine_is_that_of_the_word_counts_and_the_nearest_topic(snapshot, scorer):
    [text] = texts_of(themes(1), 1)
    model = snapshot.classes["false"]
    counts = np.array([Counter(text.split())[word] for word in model.words])
    cosines = counts @ model.counts / np.linalg.norm(model.counts, axis=0) / np.linalg.norm(counts)
    assert scorer(documents([text])).cosines[0, 0] == pytest.approx(cosines.max(), rel=1e-5)


@pytest.mark.parametrize("text", ["", "it is what it is", f"unheard novel wording {WORDS[0]}"])
def test_a_text_without_enough_known_words_gets_no_topic_and_no_score(snapshot, scorer, text):
    assert TopicFinder(snapshot.model)(documents([text])).tolist() == [NO_TOPIC]
    assert np.isnan(scorer(documents([text])).margins()).all()


@given(st.lists(st.lists(st.sampled_from([*WORDS[:80], "the"]), max_size=12), min_size=1))
def test_a_score_does_not_depend_on_its_batch(scorer, word_lists):
    texts = [" ".join(words) for words in word_lists]
    alone = np.concatenate([scorer(documents([text])).margins() for text in texts])
    np.testing.assert_array_equal(scorer(documents(texts)).margins(), alone)
