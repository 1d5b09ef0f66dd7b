import json

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from support.planted_topics import texts_of, themes

ONLY_FAKE, SHARED, ONLY_REAL = themes(3)


def run(*arguments):
    return CliRunner().invoke(main, ["topics", *map(str, arguments)], catch_exceptions=False)


def rows_of(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def save(path, labelled):
    path.write_text("Headline;Label\n" + "".join(f"{text};{label}\n" for text, label in labelled))
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    fake = [f"<i>{text}" for text in texts_of([ONLY_FAKE, SHARED], 200)]
    real = texts_of([SHARED, ONLY_REAL], 200, seed=1)
    file = save(folder / "a.csv", [*((it, "FAKE") for it in fake), *((it, "Real") for it in real)])
    rows_of(run("fit", file, "--out", folder / "out", "--rank", 2))
    return folder / "out"


def test_fit_finds_the_topics_of_unlabelled_text_and_show_repeats_them(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(texts_of(themes(3), 300)))

    rows = rows_of(run("fit", tmp_path / "a.txt", "--out", tmp_path / "out", "--rank", 3))

    assert {row["words"][0] for row in rows} == {theme.words[0] for theme in themes(3)}
    assert sum(row["items"] for row in rows) == 300
    assert all(row["words"][0] in row["examples"][0] for row in rows)
    assert rows_of(run("show", tmp_path / "out")) == rows
    steps = json.loads((tmp_path / "out" / "fit.json").read_text())["log_likelihoods"]
    assert steps == sorted(steps)
    assert "has no class models" in run("diff", tmp_path / "out").stderr


def test_diff_names_the_topic_that_only_one_class_has(fitted):
    unique = {
        row["model"]: row["words"][0] for row in rows_of(run("diff", fitted)) if row["unique"]
    }
    assert unique == {"false": ONLY_FAKE.words[0], "true": ONLY_REAL.words[0]}


def test_a_fit_has_no_unique_topic_beside_itself(fitted):
    assert [row["unique"] for row in rows_of(run("diff", fitted, fitted))] == [False] * 4


def test_show_lists_one_class_or_names_those_that_there_are(fitted):
    rows = rows_of(run("show", fitted, "--label", "false"))
    assert [row["topic"] for row in rows] == ["false-1", "false-2"]
    assert "It has false, true" in run("show", fitted, "--label", "satire").stderr


def test_predict_reports_both_rules(fitted, tmp_path, caplog):
    texts = [*texts_of([ONLY_FAKE], 1), *texts_of([ONLY_REAL], 1), "it is what it is"]
    file = save(tmp_path / "b.csv", zip(texts, ["fake", "real", "real"], strict=True))

    rows = rows_of(run("predict", fitted, file))

    assert [row["by_likelihood"] for row in rows] == ["false", "true", None]
    assert [row["by_cosine"] for row in rows] == ["false", "true", None]
    assert "likelihood ratio gets 100.0% right, and the nearest topic 100.0%" in caplog.text


def test_a_file_of_genuine_items_alone_is_scored_against_the_genuine_class(
    fitted, tmp_path, caplog
):
    rows_of(run("predict", fitted, save(tmp_path / "b.csv", [(*texts_of([ONLY_REAL], 1), "real")])))
    assert "gets 100.0% right" in caplog.text


def test_the_page_has_clouds_and_examples_and_keeps_markup_as_text(fitted):
    page = (fitted / "topics.html").read_text()
    only_false = page.split('id="only-false"')[1].split("</section>")[0]
    assert f">{ONLY_FAKE.words[0]}</bdi>" in only_false
    assert f">{SHARED.words[0]}</bdi>" not in only_false
    assert "&lt;i&gt;" in only_false
    assert "<i>" not in page


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (["sport", "world"] * 30, "cannot tell what these labels mean"),
        (["fake"] * 60, "every label means false"),
        (["fake"] + ["real"] * 59, "the false items have text for 1 topics"),
    ],
)
def test_labels_that_give_no_class_models_cost_nothing_else(tmp_path, caplog, labels, reason):
    file = save(tmp_path / "a.csv", zip(texts_of(themes(3), 60), labels, strict=True))
    assert len(rows_of(run("fit", file, "--out", tmp_path / "out", "--rank", 3))) == 3
    assert reason in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no items to fit"),
        ("it is what it is\nand so on\n", "no text has three words"),
        ("senate passes budget bill\n", "too little text for 20 topics"),
    ],
)
def test_too_little_text_gets_a_message_and_no_folder(tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    result = run("fit", tmp_path / "a.txt", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_without_models_is_named(tmp_path):
    result = run("show", tmp_path)
    assert result.exit_code == 2
    assert f"{tmp_path} holds no topics.npz" in result.stderr
