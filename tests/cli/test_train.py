import json
import random

import pytest
from click.testing import CliRunner

from newsieve.classifier import Classifier
from newsieve.cli.main import main
from newsieve.models.bundle import Bundle
from newsieve.schemas import Label
from newsieve.training.text import loop
from support.labelled_text import headline, labelled_rows, write_rows, write_tiny_encoder

CLAIM = "The state has lost 40,000 jobs since the governor took office"
MODERN_BERT_TOKENS = {"bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}


@pytest.fixture
def train(tmp_path):
    def run(rows, *flags, out="out"):
        file = write_rows(tmp_path / "rows.jsonl", rows)
        return CliRunner().invoke(main, ["train", file, "--out", str(tmp_path / out), *flags])

    return run


def figures(result):
    assert result.exit_code == 0, result.output
    rows = map(json.loads, result.stdout.splitlines())
    return {(row["rows"], row["head"], row["measure"]): row for row in rows}


def share_flagged(bundle, positive, language="en"):
    chance = random.Random(99)
    texts = [headline(positive, chance, language) for _ in range(40)]
    return sum(verdict.label.is_flag for verdict in Classifier.load(bundle).classify(texts)) / 40


def test_a_new_language_takes_data_and_no_code(train, tmp_path):
    result = train(labelled_rows(200, ("FAKE", "Real"), "de"))
    assert figures(result)["held out", "false", "AUC"]["value"] > 0.99
    assert list(Bundle.open(tmp_path / "out").manifest.languages) == ["de"]
    assert share_flagged(tmp_path / "out", True, "de") > 0.9
    assert share_flagged(tmp_path / "out", False, "de") < 0.1


def test_the_same_seed_gives_the_same_bundle(train, tmp_path):
    for out in ("a/out", "b/out"):
        figures(train(labelled_rows(120), out=out))
    assert Bundle.open(tmp_path / "a/out").version == Bundle.open(tmp_path / "b/out").version


def test_a_language_added_to_compact_leaves_english_as_it_was(train, tmp_path):
    figures(train(labelled_rows(120, language="de"), "--from", "compact"))
    before, after = (
        Classifier.load(name).classify([CLAIM]) for name in ("compact", tmp_path / "out")
    )
    assert after[0].scores == before[0].scores
    assert share_flagged(tmp_path / "out", True, "de") > 0.9


def test_adapting_keeps_the_other_heads_and_shows_what_got_worse(train, tmp_path):
    # Labels that contradict the bundle's: sober headlines are the satire here.
    rows = labelled_rows(120, ("news", "satire"))
    table = figures(train(rows, "--from", "compact", "--model", "lexicon"))
    assert table["held out", "satire", "AUC"]["change"] == "better"
    assert table["sample feed", "satire", "AUC"]["change"] == "worse"
    before, after = (
        Classifier.load(name).classify([CLAIM]) for name in ("compact", tmp_path / "out")
    )
    assert after[0].scores.false == before[0].scores.false


def test_an_interrupted_encoder_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    flags = ("--encoder", write_tiny_encoder(tmp_path / "tiny"), "--epochs", "8")
    rows, losses, true_loss = labelled_rows(200), [], loop._loss

    def interrupted_once(*arguments):
        losses.append(true_loss(*arguments))
        if len(losses) == 30:
            raise KeyboardInterrupt
        return losses[-1]

    monkeypatch.setattr(loop, "_loss", interrupted_once)
    monkeypatch.setattr(loop._Progress, "report", lambda _, step, __: step % 7 == 0)
    assert train(rows, *flags, out="a/out").exit_code == 130
    assert not (tmp_path / "a/out").exists()
    figures(train(rows, *flags, out="a/out"))
    with_interruption = len(losses)
    figures(train(rows, *flags, out="b/out"))

    assert with_interruption == len(losses) - with_interruption + 2
    resumed, straight = (Bundle.open(tmp_path / name / "out") for name in "ab")
    assert resumed.version == straight.version
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["out"]
    texts = [headline(positive, random.Random(1)) for positive in (True, False)]
    satire, news = Classifier.load(resumed.folder).classify(texts)
    assert satire.label == Label.SATIRE
    assert satire.signals["bert.satire"] > 0.5 > news.signals["bert.satire"]


def test_an_encoder_of_another_architecture_trains_and_serves(train, tmp_path):
    encoder = write_tiny_encoder(tmp_path / "tiny", "ModernBert", **MODERN_BERT_TOKENS)
    figures(train(labelled_rows(200), "--encoder", encoder, "--epochs", "8"))
    texts = [headline(positive, random.Random(1)) for positive in (True, False)]
    satire, news = Classifier.load(tmp_path / "out").classify(texts)
    assert satire.signals["bert.satire"] > 0.5 > news.signals["bert.satire"]


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (labelled_rows(100, ("news", "news")), (), "two classes are needed"),
        (labelled_rows(20), (), "too few rows: 10 distinct satire and 10 genuine"),
        (labelled_rows(2) * 50, (), "too few rows: 1 distinct"),
        (labelled_rows(100, ("a", "b")), (), "--label-map"),
        (labelled_rows(100), ("--split", "outlet"), "cannot split by outlet"),
        (labelled_rows(100), ("--encoder", "./nowhere"), "cannot load ./nowhere"),
        (labelled_rows(60) + labelled_rows(60, language="de"), (), "not clearly in one language"),
        (labelled_rows(99, language="de"), ("--from", "compact", "--model", "bert"), "one encoder"),
    ],
)
def test_rows_that_cannot_be_trained_on_get_a_clear_message(train, tmp_path, rows, flags, message):
    result = train(rows, *flags)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_test_rows_that_are_also_in_training_are_refused(train, tmp_path):
    rows = labelled_rows(100)
    repeat = {"text": rows[0]["text"].upper() + "!", "label": "satire"}
    tests = write_rows(tmp_path / "test.jsonl", [*labelled_rows(9, seed=5), repeat])
    result = train(rows, "--test", tests)
    assert result.exit_code == 2
    assert "1 of the 10 test rows are also training rows" in result.stderr
