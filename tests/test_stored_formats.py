"""`stored/` holds what each release wrote. Its files are never written again."""

from pathlib import Path

import pytest

from newsieve.classifier import Classifier
from newsieve.schemas import Verdict

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_bundle_gives_the_verdicts_that_it_gave_then(version):
    folder = STORED / f"format{version}"
    lines = (folder / "verdicts.jsonl").read_bytes().splitlines()
    then = [Verdict.model_validate_json(line) for line in lines]
    now = Classifier.load(folder / "bundle").classify([verdict.text for verdict in then])
    for old, new in zip(then, now, strict=True):
        assert (new.model, new.label) == (old.model, old.label)
        assert new.signals["bert.satire"] == pytest.approx(old.signals["bert.satire"], abs=0.01)
