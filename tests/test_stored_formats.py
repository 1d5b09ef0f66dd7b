"""`stored/` holds what earlier releases wrote. Its files are never written again."""

from pathlib import Path

import pytest

from newsieve.classifier import Classifier
from newsieve.schemas import Verdict

FORMAT_1 = Path(__file__).parent / "stored/format1"


def test_a_bundle_of_format_1_gives_the_verdicts_that_it_gave_then():
    lines = (FORMAT_1 / "verdicts.jsonl").read_bytes().splitlines()
    then = [Verdict.model_validate_json(line) for line in lines]
    now = Classifier.load(FORMAT_1 / "bundle").classify([verdict.text for verdict in then])
    for old, new in zip(then, now, strict=True):
        assert (new.model, new.label) == (old.model, old.label)
        assert new.signals["bert.satire"] == pytest.approx(old.signals["bert.satire"], abs=0.01)
