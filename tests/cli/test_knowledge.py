import asyncio
import json

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from newsieve.schemas import Item
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import entry_message
from support.kafka import send
from support.known_things import CLAIM, LINK, decision
from support.worker_process import broker_flags


@pytest.fixture
def knowledge(kafka):
    def run(*arguments):
        return CliRunner().invoke(main, ["knowledge", *map(str, arguments), *broker_flags(kafka)])

    return run


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_entries_are_added_listed_and_withdrawn(knowledge, tmp_path):
    checks, sites = tmp_path / "checks.csv", tmp_path / "sites.txt"
    checks.write_text(f"id,claim,rating,url\nc1,{CLAIM},False,{LINK}\nc2,Trams run on cheese,,\n")
    sites.write_text("gazette.example\n")
    added = knowledge("add", checks, sites, "--outlets", "trusted")
    assert added.exit_code == 1
    assert "checks.csv:3: no rating" in added.stderr
    assert "Added 1 fact check, 1 outlet." in added.stderr
    assert [row["kind"] for row in printed(knowledge("list"))] == ["fact_check", "outlet"]
    assert "gazette.example" in knowledge("list", "--kind", "outlet", "--format", "table").stdout

    mistyped = knowledge("withdraw", "c1", "gazete.example")
    assert (mistyped.exit_code, len(printed(knowledge("list")))) == (2, 2)
    assert knowledge("withdraw", "c1", "gazette.example").exit_code == 0
    assert printed(knowledge("list")) == []


def test_a_file_with_nothing_usable_exits_with_2(knowledge, tmp_path):
    (tmp_path / "checks.csv").write_text("claim,rating\nTrams run on cheese,\n")
    assert knowledge("add", tmp_path / "checks.csv").exit_code == 2


def test_standing_decisions_are_exported_as_training_rows(knowledge, kafka):
    decisions = [
        decision("false"),
        decision("false", Item(id="a2", text=CLAIM)),
        decision("clear", Item(id="b", text="Trams are late")),
        decision("undone", Item(id="c", text="Trams run on cheese")),
    ]
    asyncio.run(send(kafka, KafkaTopic.KNOWLEDGE, map(entry_message, decisions)))
    rows = [(row["text"], row["label"]) for row in printed(knowledge("export"))]
    assert rows == [(CLAIM, "false"), ("Trams are late", "news")]
