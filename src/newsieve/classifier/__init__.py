"""Items into Verdicts."""

from newsieve.classifier.classifier import Classifier
from newsieve.classifier.settings import ClassifierSettings

__all__ = ["Classifier", "ClassifierSettings"]
