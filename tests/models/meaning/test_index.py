import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.words import keys_of
from newsieve.models.bundle import Bundle
from newsieve.models.meaning.closeness import Closeness
from newsieve.models.meaning.index import MeaningIndex
from newsieve.models.meaning.table import WordTable, save_table
from newsieve.models.meaning.themes import Themes

WORDS = ["mayor", "salmon", "park", "bridge", "zorblat", "1984", "vaccine", "lighthouse"]
word_lists = st.lists(st.lists(st.sampled_from(WORDS), max_size=5), min_size=1, max_size=8)


@pytest.fixture(scope="module")
def part():
    return Bundle.open().parts["meaning"]


@pytest.fixture(scope="module")
def table(part):
    return WordTable(part)


def index_of(claims, table, part):
    index = MeaningIndex(table, Themes(part))
    for slot, rows in enumerate(table.rows(claims)):
        index.add(slot, rows)
    return index


def test_stored_vectors_keep_their_direction_and_length(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2, 256)) * [[0.02], [0.06]]
    save_table(tmp_path, keys_of(["park", "bridge"]), vectors)
    table, rows = WordTable(tmp_path), np.arange(2)
    lengths = np.linalg.norm(vectors, axis=1)
    assert table.weights[rows] == pytest.approx(lengths, rel=0.01)
    assert ((table.vectors(rows) * vectors).sum(axis=1) / lengths > 0.9).all()


def test_synonyms_are_nearer_than_strangers_and_unknown_names_match_only_themselves(table):
    words = [["doctors"], ["physician"], ["bridge"], ["zorblat"], ["zorblats"], ["quuxly"]]
    vectors = table.vectors(np.concatenate(table.rows(words)))
    cosines = vectors @ vectors.T
    assert cosines[0, 1] > 0.5 > cosines[0, 2]
    assert cosines[3, 4] > 0.99
    assert abs(cosines[3, 5]) < 0.3


def test_a_claim_is_found_among_thousands_that_share_most_of_its_words(table, part):
    claims = [["mayor", "sold", "parks", str(number)] for number in range(5000)]
    slots, _ = index_of(claims, table, part).nearest(table.rows([claims[4321]])[0])
    assert 4321 in slots


@given(claims=word_lists)
def test_removing_a_claim_is_as_if_it_had_never_been_added(table, part, claims):
    index = index_of(claims, table, part)
    index.remove(len(claims) - 1)
    [rows] = table.rows([WORDS])
    expected = index_of(claims[:-1], table, part).nearest(rows)
    for found, wanted in zip(index.nearest(rows), expected, strict=True):
        assert np.array_equal(found, wanted)


def test_more_claims_than_the_thresholds_were_set_on_lower_every_score():
    closeness = Closeness(weights=[1], bias=0, claims=100, related=0, close=1)
    few, usual, many = (closeness.score(np.ones((1, 1)), claims)[0] for claims in (1, 100, 1000))
    assert few == usual == pytest.approx(many + np.log(10))
