import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from support.feed_samples import BLUESKY_LIKE, BLUESKY_POST
from support.mixed_items import mixed_items

HEADLINE = "Council approves budget for two new libraries"


def classify(*arguments, stdin=None):
    result = CliRunner().invoke(
        main, ["classify", *map(str, arguments)], stdin, catch_exceptions=False
    )
    result.verdicts = [json.loads(line) for line in result.stdout.splitlines()]
    return result


def test_verdicts_keep_the_order_of_files_and_rows(tmp_path):
    rows = "".join(f"{number},Fees rise by {number}\n" for number in range(600))
    (tmp_path / "a.csv").write_text("id,title\n" + rows)
    result = classify(tmp_path / "a.csv", "-", stdin='{"id": 600, "text": "Fees fall"}')
    assert [verdict["id"] for verdict in result.verdicts] == [str(number) for number in range(601)]
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_text_gets_the_verdict_that_it_gets_in_a_file():
    [direct], [piped] = (
        classify("--text", HEADLINE).verdicts,
        classify("-", stdin=HEADLINE).verdicts,
    )
    assert (direct["id"], direct["scores"]) == (piped["id"], piped["scores"])


def test_a_rejected_row_is_named_and_the_rest_are_judged():
    lines = [json.dumps(BLUESKY_POST), json.dumps(BLUESKY_LIKE), '{"\\u001b[2J": 1}']
    result = classify("-", stdin="\n".join(lines))
    assert (result.exit_code, len(result.verdicts)) == (1, 1)
    assert result.stderr.startswith("stdin:3: no column holds the text (found:  [2J)")
    assert "Passed over 1 " in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give either files"),
        (["absent.csv"], "does not exist"),
        (["--text", " "], "needs a text"),
        (["-"], "no column holds the text"),
        (["-", "--encoding", "hex"], "not a text encoding"),
    ],
)
def test_when_nothing_can_be_done_the_exit_code_is_2(arguments, cause):
    result = classify(*arguments, stdin="date,outlet\n2026-03-01,a\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_knowledge_files_apply(tmp_path):
    claim = "The harbour board sold the town ferry to a cruise line for one dollar"
    check = {"text": claim, "label": "false", "url": "https://checks.example/ferry"}
    (tmp_path / "checks.jsonl").write_text(json.dumps(check))
    [verdict] = classify("--knowledge", tmp_path / "checks.jsonl", "--text", claim).verdicts
    assert verdict["label"] == "debunked"


def test_heat_maps_are_drawn_for_the_items_with_pictures(tmp_path):
    lines = "\n".join(item.model_dump_json() for item in mixed_items())
    assert classify("-", "--heatmaps", tmp_path, stdin=lines).exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["picture.jpg"]


def test_a_slow_pipe_is_answered_at_once_and_a_closed_one_ends_quietly():
    command = [sys.executable, "-m", "newsieve", "classify", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        process.stdin.write(f"{HEADLINE}\n".encode())
        assert json.loads(process.stdout.readline())["text"] == HEADLINE
        process.stdout.close()
        process.stdin.write(f"{HEADLINE}\n".encode())
        assert (process.wait(timeout=180), process.stderr.read()) == (0, b"")
