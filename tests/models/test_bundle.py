import json

import pytest

from newsieve.models.bundle import SHIPPED, Bundle, write_bundle
from newsieve.models.manifest import Manifest
from newsieve.schemas.errors import BundleError

MANIFEST = Manifest(name="small", languages={})


@pytest.fixture
def part(tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "table.json").write_text("[1, 2, 3]")
    return tmp_path / "part"


@pytest.fixture
def folder(tmp_path, part):
    return write_bundle(tmp_path / "bundle", MANIFEST, {"lexicon": part}).folder


def test_the_version_follows_the_content_and_not_the_place(tmp_path, part, folder):
    assert write_bundle(tmp_path / "a", MANIFEST, {"lexicon": part}).version == (
        Bundle.open(folder).version
    )
    (part / "table.json").write_text("[4]")
    assert write_bundle(tmp_path / "a", MANIFEST, {"lexicon": part}).version != (
        Bundle.open(folder).version
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("lexicon/table.json", "[1, 2, 4]", "table.json is damaged"),
        ("lexicon/table.json", None, "table.json is missing"),
        ("manifest.json", None, "cannot read manifest.json"),
        ("manifest.json", '{"name": "sm', "manifest.json is damaged"),
        ("manifest.json", "[]", "manifest.json is damaged"),
        ("manifest.json", json.dumps({"format_version": 3}), "has format 3"),
    ],
)
def test_a_corrupt_partial_or_newer_bundle_is_refused(folder, file, content, message):
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text(content)
    with pytest.raises(BundleError, match=message):
        Bundle.open(folder)


def test_a_failed_write_leaves_the_old_bundle_whole(tmp_path, part, folder):
    before = Bundle.open(folder).version
    with pytest.raises(FileNotFoundError):
        write_bundle(folder, MANIFEST, {"lexicon": part, "bert": tmp_path / "missing"})
    assert Bundle.open(folder).version == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "part"]


def test_a_folder_with_other_files_is_never_replaced(part, folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match="other than a bundle"):
        write_bundle(folder, MANIFEST, {"lexicon": part})
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("name", "limit"), [("compact", 30_000_000), ("full", 12_000_000)])
def test_shipped_bundles_are_whole_and_within_their_size(name, limit):
    bundle = Bundle.read(SHIPPED / name)
    assert sum((bundle.folder / file).stat().st_size for file in bundle.manifest.checksums) <= limit
