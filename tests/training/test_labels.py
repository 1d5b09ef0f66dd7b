import click
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from newsieve.cli.label_options import label_options
from newsieve.schemas.errors import InputError, SettingsError
from newsieve.training.labels import LabelSettings, find_task, find_tasks, read_classes


@pytest.mark.parametrize(
    ("positive", "negative", "head"),
    [
        ("satire", "news", "satire"),
        ("FAKE", " Real ", "false"),
        ("Fake News", "real_news", "false"),
        ("False", "TRUE", "false"),
        ("pants-fire", "Mostly-True", "false"),
        ("false_connection", "true", "false"),
        ("1", "0", "satire"),
        ("1.0", "0.0", "satire"),
        ("is_sarcastic", "not is_sarcastic", "satire"),
        ("SATİRE", "non-satire", "satire"),
        ("is_fake", "not is_fake", "false"),
        ("tampered", "authentic", "tampered"),
    ],
)
def test_common_spellings_name_their_head_and_class(positive, negative, head):
    task = find_task([negative, positive, negative])
    assert (task.head, task.positive.tolist()) == (head, [False, True, False])


def test_three_labels_give_each_head_its_rows_against_the_genuine_ones():
    satire, false = find_tasks(["fake", "satire", "real", "fake"])
    assert (satire.head, satire.rows.tolist()) == ("satire", [1, 2])
    assert (false.head, false.rows.tolist()) == ("false", [0, 2, 3])
    assert false.positive.tolist() == [True, False, True]


@pytest.mark.parametrize("labels", [["1", "0"], ["fake", "real"]])
def test_a_head_that_is_asked_for_takes_labels_of_two_classes(labels):
    assert read_classes(labels, LabelSettings("tampered")) == ["tampered", "genuine"]


def test_a_guess_at_ones_and_zeros_is_announced(caplog):
    with caplog.at_level("INFO"):
        find_task(["0", "1"])
    assert "'0' as genuine, '1' as satire" in caplog.text


def test_a_mapping_outranks_the_usual_meaning_and_can_skip_rows():
    settings = LabelSettings(mapping={"0": "fake", "1": "real", "Mixture": "skip"})
    task = find_task(["0", "mixture", "1"], settings)
    assert (task.head, task.rows.tolist()) == ("false", [0, 2])
    assert task.positive.tolist() == [True, False]


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        ([], LabelSettings(), "no labelled rows"),
        (["news", "news"], LabelSettings(), "two classes.*'news'"),
        (["satire", "fake"], LabelSettings(), "no row is genuine"),
        (["1", "2", "2"], LabelSettings(), "mean: '2'.*--label-map"),
        (["1", "-1"], LabelSettings(), "'-1'"),
        (["real", "not real"], LabelSettings(), "'not real'"),
        ([f"kind {n}" for n in range(50)], LabelSettings(), "and 42 more"),
        (["satire", "fake", "real"], LabelSettings(), "Choose one with --head"),
        (["satire", "fake", "real", "1"], LabelSettings(), "could mean either"),
        (["true", "false"], LabelSettings("satire"), "true=satire,false=genuine"),
    ],
)
def test_labels_that_cannot_be_used_say_why(labels, settings, message):
    with pytest.raises(InputError, match=message):
        find_task(labels, settings)


def test_a_mapping_that_no_row_uses_is_pointed_out(caplog):
    find_task(["fake", "real"], LabelSettings(mapping={"fkae": "satire"}))
    assert "'fkae', which no row has" in caplog.text


def test_a_mapping_to_an_unknown_class_lists_the_classes():
    with pytest.raises(SettingsError, match="genuine or skip"):
        find_task(["a"], LabelSettings(mapping={"a": "bad"}))


@given(st.lists(st.text(max_size=8), max_size=4))
def test_any_labels_are_read_or_refused_clearly(labels):
    try:
        classes = read_classes(labels)
    except InputError as error:
        assert "--label-map" in str(error)
    else:
        assert len(classes) == len(labels)


def test_the_flags_become_settings():
    seen = []
    command = click.command("probe")(
        label_options(lambda label_settings: seen.append(label_settings))
    )
    flags = ["--head", "false", "--label-map", "0=fake,1=real", "--label-map", "2=skip"]
    CliRunner().invoke(command, flags)
    assert seen == [LabelSettings("false", {"0": "fake", "1": "real", "2": "skip"})]
    assert "LABEL=CLASS" in CliRunner().invoke(command, ["--label-map", "fake"]).stderr
