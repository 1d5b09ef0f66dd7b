from itertools import combinations

import numpy as np
from sklearn.preprocessing import normalize

from newsieve.features.words import index_words
from newsieve.training.meaning.distil import distil

WORDS = [f"{first}{last}x" for first in "bcdf" for last in "aeiou"]


def test_words_that_the_teacher_treats_alike_in_texts_end_up_alike():
    seeded = np.random.default_rng(0)
    alone, in_texts = (dict(zip(WORDS, seeded.normal(size=(20, 32)), strict=True)) for _ in "12")
    in_texts[WORDS[1]] = in_texts[WORDS[0]]

    def teacher(texts):
        sums = [alone.get(text, sum(map(in_texts.get, text.split()))) for text in texts]
        return np.array(sums, np.float32)

    texts = [" ".join(words) for words in combinations(WORDS, 3)]
    roots, vectors = distil(texts, teacher, size=20, width=24)
    vectors = normalize(vectors[np.searchsorted(roots, index_words([WORDS], "en").root)])
    assert vectors[0] @ vectors[1] > 0.9
    assert (vectors[2:] @ vectors[0]).max() < 0.6
