from types import SimpleNamespace

import pytest


@pytest.fixture
def read(tmp_path):
    """Save the content under a name, and read it back: `.items`, `.texts`, `.rejected`."""

    def run(content, name="input", method="items", **settings):
        from newsieve.feeds.reader import Reader
        from newsieve.feeds.settings import ReadSettings

        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        rejected = []
        reader = Reader(ReadSettings(**settings), rejected.append)
        items = list(getattr(reader, method)([path]))
        return SimpleNamespace(
            items=items,
            texts=[getattr(item, "text", None) for item in items],
            rejected=[str(found).removeprefix(str(path)) for found in rejected],
            passed_over=reader.passed_over,
        )

    return run
