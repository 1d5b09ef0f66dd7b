import numpy as np
import pytest

from newsieve.models.topics.em import to_factors
from newsieve.models.topics.live import LiveTopics
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.tensor import CpuTensor
from newsieve.models.topics.trends import summarise_trends
from newsieve.models.topics.window import WINDOW_ITEMS
from support.planted_topics import (
    Theme,
    documents,
    fitted,
    texts_of,
    themes,
    with_narrative,
    wordings,
)

OLD, NEW = themes(6), Theme(50)


def teach(live, texts):
    live.learn(wordings(texts), [text.split()[0] in NEW.words if text else False for text in texts])
    return live


def id_of(theme, live):
    return live.model.ids[theme.cosines(live.model).argmax()]


def rising(live):
    return [summary for summary in summarise_trends(live.model, live.window) if summary.rising]


def test_one_pass_comes_within_two_percent_of_a_batch_fit_on_held_out_text():
    texts, held_out = texts_of(themes(12), 6000), documents(texts_of(themes(12), 500, seed=9))

    def likelihood(model):
        tensor = CpuTensor(held_out.triples(model.rows(held_out.terms)))
        return tensor.expect(to_factors(model.counts, 1)).log_likelihood

    live = teach(LiveTopics(TopicSettings(12)), texts)
    assert likelihood(live.model) == pytest.approx(likelihood(fitted(texts, 12)), rel=0.02)


def test_a_steady_stream_keeps_its_topics_and_nothing_rises():
    live = teach(LiveTopics(TopicSettings(6)), texts_of(OLD, 1000))
    before = [id_of(theme, live) for theme in OLD]
    for seed in range(1, 9):
        assert rising(teach(live, texts_of(OLD, 1000, seed))) == []
    assert [id_of(theme, live) for theme in OLD] == before


def test_a_narrative_in_two_percent_of_the_items_rises_with_its_flags():
    live = teach(LiveTopics(TopicSettings(32)), texts_of(themes(40), 5000))

    teach(live, with_narrative(texts_of(themes(40), 3000, seed=1), NEW))

    [summary] = rising(live)
    assert set(summary.words) <= set(NEW.words)
    assert summary.flagged > 0.9


def test_a_narrative_takes_over_a_dead_topic_under_a_new_id_and_the_rest_keep_theirs():
    live = teach(LiveTopics(TopicSettings(6)), texts_of(OLD, 2000))
    dying, *lasting = [id_of(theme, live) for theme in OLD]
    teach(live, texts_of(OLD[1:], 6000, seed=1))

    teach(live, with_narrative(texts_of(OLD[1:], 3000, seed=2), NEW))

    assert dying not in live.model.ids
    assert id_of(NEW, live) == "live-7"
    assert [id_of(theme, live) for theme in OLD[1:]] == lasting


def test_a_narrative_stops_rising_once_it_is_part_of_the_usual_traffic():
    live = teach(LiveTopics(TopicSettings(32)), texts_of(themes(40), 3000))
    teach(live, with_narrative(texts_of(themes(40), WINDOW_ITEMS, seed=1), NEW))
    assert rising(live) == []
    assert NEW.cosines(live.model).max() > 0.95


def test_words_that_fall_out_of_use_leave():
    live = teach(LiveTopics(TopicSettings(6, half_life_items=500)), texts_of([*OLD, NEW], 500))
    assert NEW.words[0] in live.model.words
    teach(live, texts_of(OLD, 7000))
    assert not set(NEW.words) & set(live.model.words)


def test_memory_stays_bounded_on_an_endless_supply_of_new_words():
    texts = [f"{text} word{number}" for number, text in enumerate(texts_of(OLD, 22_000))]
    live = teach(LiveTopics(TopicSettings(6, vocabulary_size=500)), texts)
    assert live.model.counts.shape == (500, 6)
    assert (len(live.window), live.window.seen) == (WINDOW_ITEMS, 22_000)


def test_a_stream_that_opens_with_empty_and_repeated_texts_still_finds_its_topics():
    live = teach(LiveTopics(TopicSettings(8)), ["", "it is what it is"] * 200)
    assert live.model is None

    teach(live, ["testing connection again today"] * 500)
    teach(live, texts_of(OLD, 3000))

    assert np.isfinite(live.model.counts).all()
    assert min(theme.cosines(live.model).max() for theme in OLD) > 0.9
