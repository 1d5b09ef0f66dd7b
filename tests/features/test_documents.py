import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.documents import Wording, joined, spellings, to_documents
from newsieve.features.text import prepare


def terms(text, language="en"):
    return to_documents([Wording(prepare(text).words, language)]).terms.tolist()


def test_stop_words_go_and_forms_of_a_word_are_one_term():
    assert terms("They've been TAXING the immigrants") == terms("tax immigration")
    assert terms("Obama's plan") == terms("obama plans")
    assert terms("it's not what they would have had") == []


def test_turkish_has_its_own_stop_words_and_stems():
    assert terms("ve bu KİTAPLAR için Ankara'da", "tr") == terms("kitaplar ankara", "tr")
    assert terms("kitaplar", "tr") == terms("kitap", "tr")


def test_a_term_is_spelled_as_its_commonest_word():
    spelled = spellings([Wording(["taxes", "taxing", "taxes"], "en")])
    assert spelled[terms("tax")[0]] == "taxes"


@given(
    st.lists(st.lists(st.sampled_from(["tax", "the", "vote", "law", "x" * 99]))), st.integers(1, 5)
)
def test_triples_are_consecutive_and_never_span_two_texts(texts, size):
    documents = to_documents([Wording(words, "en") for words in texts])
    each = [terms(" ".join(words)) for words in texts]
    expected = [it[start : start + 3] for it in each for start in range(len(it) - 2)]

    rejoined = joined(list(documents.batches(size)))

    assert rejoined.terms[rejoined.triples(np.arange(len(rejoined.terms)))].tolist() == expected
