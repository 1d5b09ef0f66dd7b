import os
from pathlib import Path

import pytest
from hypothesis import settings

# On tiny models more threads gain nothing, and on a busy machine they spin for minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = [
    f"support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/*_fixtures.py"))
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long fault and soak tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[it for it in items if it.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a missing server is a failure, or a broken install would pass unseen."""
    report = yield
    if (
        report.skipped
        and os.environ.get("NEWSIEVE_NO_SKIPS")
        and not item.get_closest_marker("gpu")
    ):
        report.outcome = "failed"
    return report
