"""Finding a server's program, waiting for its process, and asking it over HTTP."""

import shutil
import time
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def program(name):
    """From .local/bin, where the set-up scripts put it, or from PATH. Skips the test without it."""
    found = shutil.which(name, path=ROOT / ".local/bin") or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed")


def fetch(url):
    with _direct.open(url, timeout=30) as response:
        return response.read().decode()


def wait_until_ready(process, url, log, timeout_s=180):
    """Fail with the server's log if it exits, or if `url` does not answer 200 in time."""
    deadline = time.monotonic() + timeout_s
    while process.poll() is None and time.monotonic() < deadline:
        try:
            fetch(url)
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"{url} is not ready:\n{log.read_text()[-4000:]}")
