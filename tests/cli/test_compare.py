import json

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main

OLD = [("a", "unflagged"), ("b", "unflagged"), ("c", "satire"), ("d", "satire"), ("e", "suspect")]
NEW = [("c", "unflagged"), ("f", "satire"), ("d", "suspect"), ("b", "satire"), ("a", "satire")]
REVISED = [*NEW, ("c", "satire")]


@pytest.fixture
def compare(tmp_path):
    def run(old, new, *flags):
        """OLD is saved as JSON Lines and NEW as CSV."""
        lines = (json.dumps({"id": key, "label": label}) + "\n" for key, label in old)
        (tmp_path / "old").write_text("".join(lines))
        rows = (f"{key},{label},Headline {key}\n" for key, label in new)
        (tmp_path / "new").write_text("id,label,text\n" + "".join(rows))
        files = [str(tmp_path / "old"), str(tmp_path / "new")]
        return CliRunner().invoke(main, ["compare", *files, *flags], catch_exceptions=False)

    return run


def test_changes_are_counted_by_id_and_the_last_verdict_stands(compare):
    result = compare(OLD, REVISED, "--examples", "1")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["old"], row["new"], row["count"]) for row in rows] == [
        ("unflagged", "satire", 2),
        ("satire", "suspect", 1),
        ("satire", "satire", 1),
        ("suspect", None, 1),
        (None, "satire", 1),
    ]
    assert rows[0]["examples"] == [{"id": "b", "text": "Headline b"}]
    assert "3 of 4 items changed label (75.0%). Flagged: 2 (50.0%), now 4" in result.stderr


def test_a_deleted_post_has_no_verdict(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_text('{"id": "a", "label": "satire"}\n{"id": "b", "label": "satire"}\n')
    new.write_text(old.read_text() + '{"id": "a", "deleted": true}\n')
    result = CliRunner().invoke(main, ["compare", str(old), str(new)])
    assert result.exit_code == 0
    assert "Only in OLD: 1." in result.stderr


def test_the_table_shows_counts_with_their_examples(compare):
    lines = compare(OLD, REVISED, "--format", "table").stdout.splitlines()
    assert [line.split() for line in lines[3:5]] == [
        ["unflagged", "satire", "2", "Headline", "b"],
        ["Headline", "a"],
    ]


def test_every_changed_item_can_be_listed(compare):
    lines = compare(OLD, NEW, "--all", "--format", "csv").stdout.splitlines()
    assert sorted(line[0] for line in lines[1:]) == list("abcd")


@pytest.mark.parametrize(
    ("new", "cause"),
    [([("z", "satire")], "no id in common"), ([("a", "news")] * 9, "not a file of verdicts")],
)
def test_files_that_cannot_be_compared_say_why(compare, new, cause):
    result = compare(OLD, new)
    assert result.exit_code == 2
    assert cause in result.stderr
