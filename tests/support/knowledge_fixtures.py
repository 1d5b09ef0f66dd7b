import pytest


@pytest.fixture(scope="session")
def _knowing_classifier():
    from newsieve.classifier import Classifier

    return Classifier.load()


@pytest.fixture
def knowing(_knowing_classifier):
    """Gives the compact classifier, with just these entries and the shipped outlets known."""
    classifier = _knowing_classifier
    keys = []

    def learn(*entries):
        keys.extend(entry.key for entry in entries)
        classifier.knowledge.add(entries)
        return classifier

    yield learn
    classifier.knowledge.withdraw(keys)
