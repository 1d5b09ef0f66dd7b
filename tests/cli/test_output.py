import csv
import io
import json
import re
from datetime import UTC, datetime

import pytest

from newsieve.cli.output import RowWriter, VerdictWriter
from newsieve.schemas import Evidence, Scores, Verdict

HOSTILE = "a\x1b]0;title\x07\x9b2J\r\n\u202eb\x7f"


def verdict(text):
    return Verdict(
        id=text,
        label="satire",
        scores=Scores(satire=0.97),
        signals={},
        evidence=[Evidence(kind="words", summary=text)],
        skipped={"image": text},
        text=text,
        source=text,
        meta={text: text},
        model="test",
        decided_at=datetime(2026, 3, 1, tzinfo=UTC),
    )


@pytest.mark.parametrize("output_format", ["table", "jsonl", "csv"])
def test_no_control_code_reaches_the_terminal(capsys, output_format):
    VerdictWriter(output_format).write([verdict(HOSTILE)])
    RowWriter(output_format).write([{"text": HOSTILE, "words": [HOSTILE]}])
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", capsys.readouterr().out)


def test_json_lines_lose_nothing(capsys):
    VerdictWriter("jsonl").write([verdict(HOSTILE)])
    assert json.loads(capsys.readouterr().out) == verdict(HOSTILE).model_dump(mode="json")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1"])
def test_no_cell_is_a_formula(capsys, text, separator):
    VerdictWriter("csv").write([verdict(text)])
    _, cells = csv.reader(io.StringIO(capsys.readouterr().out), delimiter=separator)
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("output_format", "expected"),
    [
        ("csv", 'words,growth\n"a, b",-1.5\nc,\n'),
        ("table", "words  growth\na, b   -1.500\nc\n"),
    ],
)
def test_rows_written_in_turns_share_one_heading(capsys, output_format, expected):
    writer = RowWriter(output_format)
    writer.write([{"words": ["a", "b"], "growth": -1.5}])
    writer.write([{"words": ["c"], "growth": None}])
    assert capsys.readouterr().out == expected
