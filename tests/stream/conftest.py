import pytest


@pytest.fixture
def fresh_classifier():
    """A test may patch it, and a worker adds knowledge to it."""
    from newsieve.classifier import Classifier

    classifier = Classifier.load()
    yield classifier
    classifier.close()
