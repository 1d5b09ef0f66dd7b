import re
import subprocess

import pytest

from support.servers import ROOT, program

FOLDER = ROOT / "ops/prometheus"


def promtool(*arguments):
    run = subprocess.run([program("promtool"), *arguments], cwd=FOLDER, capture_output=True)
    assert run.returncode == 0, (run.stdout + run.stderr).decode()


@pytest.mark.parametrize("config", ["local.yml", "compose.yml"])
def test_prometheus_accepts_its_configuration(config):
    promtool("check", "config", config)


def test_alerts_fire_when_they_should_and_only_then():
    promtool("test", "rules", "alerts.test.yml")


def test_every_alert_is_tested_and_documented():
    alerts = set(re.findall(r"- alert: (\w+)", (FOLDER / "alerts.yml").read_text()))
    assert alerts == set(re.findall(r"alertname: (\w+)", (FOLDER / "alerts.test.yml").read_text()))
    assert alerts <= set(re.findall(r"`(\w+)`", (ROOT / "docs/monitoring.md").read_text()))
