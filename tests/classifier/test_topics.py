from contextlib import closing

import pytest

from newsieve.classifier import Classifier
from newsieve.models.bundle import Bundle, write_bundle
from newsieve.models.topics.snapshot import digest_of, encode
from newsieve.schemas.errors import BundleError
from support.planted_topics import planted_snapshot, texts_of, themes

CLAIM = "The health care law will raise insurance premiums for millions of families"
[FALSE_TEXT] = texts_of(themes(1), 1)


@pytest.fixture(scope="module")
def encoded():
    return encode(planted_snapshot())


@pytest.fixture(params=["in-process", "triton"])
def classifier(request):
    address = request.getfixturevalue("triton").address if request.param == "triton" else None
    with closing(Classifier.load(triton=address)) as opened:
        yield opened


def test_until_a_snapshot_comes_the_topic_is_the_bundles(classifier):
    claim, empty = classifier.classify([CLAIM, "it is what it is"])
    assert "health" in claim.topic.words
    assert claim.topic_snapshot.startswith("bundle-")
    assert claim.signals["topics.likelihood_ratio"] is not None
    assert (empty.topic, empty.signals["topics.cosine"]) == (None, None)


def test_a_verdict_is_made_with_the_snapshot_that_it_names(classifier):
    # More snapshots than a back end keeps, and then the first again.
    for first in [0, 3, 6, 9, 0]:
        snapshot = encode(planted_snapshot(first))
        classifier.topics.adopt(snapshot, "test")
        [verdict] = classifier.classify(texts_of(themes(1, first), 1))
        assert verdict.topic_snapshot == digest_of(snapshot)
        assert verdict.topic.id.startswith(f"from{first}-")
        assert verdict.signals["topics.likelihood_ratio"] > 1


def test_a_damaged_snapshot_leaves_the_last_one_in_use(encoded):
    classifier = Classifier.load()
    classifier.topics.adopt(encoded, "test")
    with pytest.raises(BundleError):
        classifier.topics.adopt(encoded[:-100], "test")
    assert classifier.classify([FALSE_TEXT])[0].topic_snapshot == digest_of(encoded)


def test_a_snapshot_cannot_shift_scores_that_were_calibrated_on_topic_signals(tmp_path, encoded):
    compact = Bundle.open()
    manifest = compact.manifest.model_copy(deep=True)
    for fusion in manifest.languages["en"].heads["false"]:
        fusion.weights["topics.likelihood_ratio"] = 1.0
    classifier = Classifier.load(write_bundle(tmp_path / "fused", manifest, compact.parts).folder)
    [before] = classifier.classify([CLAIM])

    classifier.topics.adopt(encoded, "test")

    after, planted = classifier.classify([CLAIM, FALSE_TEXT])
    assert before.scores.false is not None
    assert (after.scores, after.signals) == (before.scores, before.signals)
    assert planted.topic.id.startswith("from0-")


def test_a_bundle_without_topics_has_none_until_a_snapshot_comes(tmp_path, encoded):
    compact = Bundle.open()
    parts = {name: folder for name, folder in compact.parts.items() if name != "topics"}
    classifier = Classifier.load(write_bundle(tmp_path / "bare", compact.manifest, parts).folder)
    assert classifier.classify([FALSE_TEXT])[0].topic_snapshot is None
    classifier.topics.adopt(encoded, "test")
    assert classifier.classify([FALSE_TEXT])[0].topic is not None
