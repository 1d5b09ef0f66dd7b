import csv
import json

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from newsieve.features.text import prepare
from newsieve.models.bundle import Bundle, write_bundle
from newsieve.training.text.seen import save_seen
from support.labelled_text import write_rows

SATIRE = [
    "Area man reportedly still waiting for nation to notice his new haircut",
    "Local dad absolutely thrilled to announce he has found the good scissors",
    "Nation's cats vow to knock one more thing off the table",
]
NEWS = [
    "Central bank holds interest rates as inflation eases in October",
    "Flooding closes two highways in the north after heavy rain",
    "Police arrest three after protest outside parliament",
]
FALSE = ["Says a photo shows that the vaccine killed thousands of children last year"]


def rows_of(satire="satire", news="news", **fields):
    labelled = [(text, satire) for text in SATIRE] + [(text, news) for text in NEWS]
    return [{"text": text, "label": label, **fields} for text, label in labelled]


@pytest.fixture
def evaluate(tmp_path):
    def run(rows, *flags):
        file = write_rows(tmp_path / "rows.jsonl", rows)
        return CliRunner().invoke(main, ["evaluate", file, *flags])

    return run


def figures(result):
    records = map(json.loads, result.stdout.splitlines())
    return {
        (row["head"], row["outlet"] or row["predictor"], row["measure"]): row["value"]
        for row in records
    }


def test_the_shipped_bundle_tells_blatant_satire_from_news(evaluate, tmp_path):
    page = tmp_path / "new folder" / "report.html"
    result = evaluate(rows_of(), "--report", str(page))
    assert result.exit_code == 0
    assert figures(result)["satire", "model", "auc"] == 1
    assert figures(result)["satire", "majority", "auc"] == 0.5
    assert "Satire against genuine" in page.read_text(encoding="utf-8")


def test_other_spellings_give_the_same_figures(evaluate):
    mapped = evaluate(rows_of(0, 1), "--label-map", "0=satire,1=genuine")
    assert evaluate(rows_of()).stdout == evaluate(rows_of(1, 0)).stdout == mapped.stdout != ""


def test_a_listed_outlet_does_not_give_the_answer_away(evaluate):
    result = evaluate(rows_of(url="https://www.theonion.com/story"))
    assert figures(result)["satire", "theonion.com", "flag_rate"] == 0


def test_rows_that_the_bundle_was_trained_on_are_pointed_out(evaluate, tmp_path, caplog):
    shipped, seen = Bundle.open(), tmp_path / "seen"
    seen.mkdir()
    save_seen(seen, [prepare(text.upper()) for text in NEWS[:2]], None)
    own = write_bundle(tmp_path / "own", shipped.manifest, {**shipped.parts, "seen": seen})
    result = evaluate(rows_of(), "--bundle", str(own.folder), "--format", "table")
    assert "The bundle was trained on 2 of them" in result.stdout
    assert "2 of 6 rows were in this bundle's training data" in caplog.text


def test_three_labels_give_figures_for_two_heads(evaluate):
    result = evaluate(rows_of() + [{"text": text, "label": "fake"} for text in FALSE])
    assert {head for head, _, _ in figures(result)} == {"satire", "false"}


def test_tables_and_csv_keep_an_outlets_name_inert(evaluate):
    rows = rows_of(source="=SUM(1)\x1b[2J")
    table = evaluate(rows, "--format", "table").stdout
    assert "precision if 1% is satire" in table and "=SUM(1) [2J" in table
    records = csv.DictReader(evaluate(rows, "--format", "csv").stdout.splitlines())
    assert {record["outlet"] for record in records} == {"", "'=SUM(1) [2J"}


def test_a_bad_row_is_named_and_the_rest_are_measured(evaluate):
    result = evaluate([*rows_of(), {"label": "news"}])
    assert result.exit_code == 1
    assert "rows.jsonl:7" in result.stderr
    assert figures(result)


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (rows_of(news="satire"), [], "two classes are needed"),
        (rows_of(news="other"), [], "--label-map"),
        (rows_of(), ["--report", "labels.jsonl"], "end its name with .html"),
    ],
)
def test_nothing_is_measured_without_a_clear_reason(evaluate, rows, flags, message):
    result = evaluate(rows, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
