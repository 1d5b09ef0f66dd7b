"""A model of names alone, whose surprise keeps other models from telling satire by its subjects.

In the training data Australia means satire and Canada means news, which holds for no new outlet.
"""

from collections.abc import Container

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from newsieve.features.arrays import Floats
from newsieve.training.text.examples import Examples

LEAST_CHANCE = 0.1


class NameModel:
    """Its surprise at a row is one over the chance that it gives the row's label.

    With rows weighted by that, names would say nothing of the label.
    """

    def __init__(self, training: Examples, names: Container[str]) -> None:
        self._counter = CountVectorizer(
            analyzer=lambda text: [word for word in text.words if word in names],
            binary=True,
            min_df=3,
        )
        matrix = self._counter.fit_transform(training.texts)
        is_satire = training.targets[:, 0] > 0.5
        self._model = LogisticRegression(
            class_weight="balanced", solver="liblinear", random_state=0
        )
        self._model.fit(matrix, is_satire)
        chances = cross_val_predict(self._model, matrix, is_satire, method="predict_proba")
        self.training_surprise = _surprise(training, chances)

    def surprise(self, unseen: Examples) -> Floats:
        return _surprise(unseen, self._model.predict_proba(self._counter.transform(unseen.texts)))


def _surprise(examples: Examples, chances: Floats) -> Floats:
    of_its_label = np.where(examples.targets[:, 0] > 0.5, chances[:, 1], chances[:, 0])
    return np.asarray(1 / of_its_label.clip(min=LEAST_CHANCE), np.float32)
