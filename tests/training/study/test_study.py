import json

import numpy as np
import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from newsieve.features.text import prepare
from newsieve.schemas import LabelledItem
from newsieve.schemas.errors import InputError
from newsieve.training.labels import find_task
from newsieve.training.study.corpus import FEATURE_SETS, Corpus
from newsieve.training.study.cross_validation import run_study
from newsieve.training.study.settings import StudySettings

# A language with no word list, so that the dictionary too is learnt from the rows.
QUICK = StudySettings(language="xx", folds=2, terms=50)


def articles(count, telling=""):
    """Random words. A third are fake, all from one source, and end with the `telling` words."""
    random = np.random.default_rng(0)
    vocabulary = ["".join(random.choice(list("abcdefgh"), 5)) for _ in range(150)]
    return [
        LabelledItem(
            text=" ".join(random.choice(vocabulary, 12)) + ("" if row % 3 else f" {telling}"),
            label="real" if row % 3 else "fake",
            source="wire.example" if row % 3 else "hoax.example",
        )
        for row in range(count)
    ]


def study(items, settings=QUICK):
    return run_study(items, find_task([item.label for item in items]), settings)


def test_the_command_prints_every_classifier_on_every_feature_set(tmp_path):
    file = tmp_path / "articles.jsonl"
    items = articles(60, telling="shocking secret cure")
    file.write_text("".join(item.model_dump_json() + "\n" for item in items))
    flags = ["--folds", "2", "--language", "xx", "--terms", "20"]
    result = CliRunner().invoke(main, ["study", "lexicon", str(file), *flags])
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert len({(row["classifier"], row["feature_set"]) for row in records}) == len(records) == 21
    assert not any(row["with_source"] for row in records)
    assert np.median([row["accuracy"] for row in records]) > 0.95


def test_noise_scores_no_better_than_chance_even_in_copies_until_the_source_is_added():
    results = study(articles(90) * 2, StudySettings("xx", folds=2, terms=50, source_features=True))
    best = {
        with_source: max(one.accuracy.value for one in results if one.variant[0] == with_source)
        for with_source in (False, True)
    }
    assert best[False] < 0.75 and best[True] == 1


def test_held_out_rows_have_no_say_in_the_features_of_a_fold():
    def features(items, positive):
        corpus = Corpus(items, [prepare(item.text) for item in items], positive, "xx")
        ngrams = [corpus.ngram_features(training, name, 30) for name in FEATURE_SETS]
        return np.hstack(
            [corpus.main_features(training), corpus.source_features(training), *ngrams]
        )

    items, positive, training = articles(60), np.arange(60) % 3 == 0, np.arange(40)
    others = [LabelledItem(text=items[0].text, label="real", source="new.example")] * 10
    flipped = np.concatenate([positive[:40], ~positive[40:]])
    changed = features(items[:50] + others, flipped)
    np.testing.assert_array_equal(features(items, positive)[:50], changed[:50])


def test_too_few_rows_or_groups_are_refused_with_the_number_needed():
    with pytest.raises(InputError, match=r"need 12 .* one class has 5"):
        study(articles(15))
    with pytest.raises(InputError, match="one class has 1"):
        study([item.model_copy(update={"group": item.source}) for item in articles(60)])
