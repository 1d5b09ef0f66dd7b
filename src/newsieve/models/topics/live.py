"""A model that learns from a stream, in bounded memory."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.features.documents import Wording, spellings, to_documents
from newsieve.models.topics.learning import fit, highest_rank, update
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.narratives import find_narratives
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.trends import Trends
from newsieve.models.topics.window import Window

ITEMS_PER_UPDATE = 500
_FIRST_ITEMS = 200
_ID_PREFIX = "live-"
# A word that was used once falls below this in about three half-lives.
_DEAD_WORD_USES = 0.25
_NEGLIGIBLE_COUNT = 1e-6
# A narrative has a topic already if one gives its words this much of the weight that its items do.
_SAME_TOPIC = 0.75
_SAME_RISING_TOPIC = 0.35
# A narrative may replace a topic with up to this many times its recent items.
_LARGEST_REPLACED = 4


class LiveTopics:
    """Pass `model` and `window` to go on from a snapshot. Without, the first items fit a model."""

    def __init__(
        self, settings: TopicSettings, model: TopicModel | None = None, window: Window | None = None
    ) -> None:
        self._settings = settings
        self.model = model
        self.window = window or Window()
        self._first_spellings: dict[int, str] = {}

    def learn(self, wordings: Sequence[Wording], flagged: Sequence[bool]) -> None:
        for start in range(0, len(wordings), ITEMS_PER_UPDATE):
            batch = slice(start, start + ITEMS_PER_UPDATE)
            documents = to_documents(wordings[batch])
            self.window = self.window.extended(documents, np.array(flagged[batch], np.bool_))
            if self.model is None:
                self.model = self._first_model(spellings(wordings[batch]))
            else:
                model = self._faded(self.model, len(documents.with_triples().lengths))
                model = update(model, documents, spellings(wordings[batch]), self._settings.device)
                self.model = self._without_dead_words(self._with_new_narratives(model))

    def _first_model(self, new_spellings: dict[int, str]) -> TopicModel | None:
        documents = self.window.documents
        spelled = new_spellings | self._first_spellings
        self._first_spellings = {term: spelled[term] for term in documents.terms.tolist()}
        if len(self.window) < _FIRST_ITEMS or highest_rank(documents) < 1:
            return None
        # With few distinct words some topics start empty, and wait for a narrative.
        rank = min(self._settings.rank, highest_rank(documents))
        model, _ = fit(documents, spelled, replace(self._settings, rank=rank))
        counts = np.pad(model.counts, ((0, 0), (0, self._settings.rank - rank)))
        ids = [f"{_ID_PREFIX}{number + 1}" for number in range(self._settings.rank)]
        return replace(model, counts=counts, ids=ids)

    def _faded(self, model: TopicModel, new_items: int) -> TopicModel:
        # A young model forgets faster: its first items were shared among topics that knew little.
        half_life = min(self._settings.half_life_items, max(self.window.seen, 2 * ITEMS_PER_UPDATE))
        counts = model.counts * np.float32(0.5 ** (new_items / half_life))
        # Left alone, unused counts would sink to denormals, which are many times slower.
        counts *= counts > _NEGLIGIBLE_COUNT
        return replace(model, counts=counts)

    def _without_dead_words(self, model: TopicModel) -> TopicModel:
        uses = np.einsum("wt->w", model.counts)
        alive = min(np.count_nonzero(uses >= _DEAD_WORD_USES), self._settings.vocabulary_size)
        if alive == len(uses):
            return model
        return model.with_rows(np.sort(np.argsort(-uses)[:alive]))

    def _with_new_narratives(self, model: TopicModel) -> TopicModel:
        trends = None
        for terms, items in find_narratives(self.window):
            rows = items.triples(model.rows(items.terms)).ravel()
            uses = np.bincount(rows, minlength=len(model.terms) + 1)[:-1].astype(np.float32)
            marks = np.isin(model.terms, terms)
            if not uses[marks].any():
                continue
            trends = trends or Trends.measure(model, self.window)
            likeness = (
                model.counts[marks].sum(axis=0) / model.sizes * uses.sum() / uses[marks].sum()
            )
            is_known = (likeness >= np.where(trends.rising, _SAME_RISING_TOPIC, _SAME_TOPIC)).any()
            claims = np.where(trends.rising, np.inf, trends.recent_items)
            if not is_known and claims.min() <= _LARGEST_REPLACED * len(items.lengths):
                model, trends = _taken_over(model, int(claims.argmin()), uses), None
        return model


def _taken_over(model: TopicModel, place: int, uses: Floats) -> TopicModel:
    """The model with a narrative's `uses` of each term in a topic's place, under a new id."""
    # The old topics hand over what they had absorbed, or they would win these items back.
    absorbed = uses / (np.einsum("wt->w", model.counts) + np.float32(_NEGLIGIBLE_COUNT))
    counts = model.counts * np.maximum(1 - absorbed, 0)[:, None]
    # They also share out the replaced topic, or its items would follow their place.
    counts += np.outer(counts[:, place], model.sizes / model.sizes.sum())
    counts[:, place] = uses
    ids = list(model.ids)
    newest = max(int(topic_id.removeprefix(_ID_PREFIX)) for topic_id in ids)
    ids[place] = f"{_ID_PREFIX}{newest + 1}"
    return replace(model, counts=counts, ids=ids)
