"""Bundles: a manifest, and one folder for each part (lexicon, bert, topics, ela, ...)."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from newsieve.models.manifest import FORMAT_VERSION, Manifest
from newsieve.schemas.errors import BundleError, check_format, describe

SHIPPED = Path(__file__).parents[1] / "bundles"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, name_or_folder: str | Path = "compact") -> "Bundle":
        """Open a shipped bundle by name, or any other by its folder, and check every file."""
        if name_or_folder == "full":
            from newsieve.models.full import assemble_full

            return assemble_full()
        return cls.read(
            SHIPPED / "compact" if name_or_folder == "compact" else Path(name_or_folder)
        )

    @classmethod
    def read(cls, folder: Path) -> "Bundle":
        manifest = _read_manifest(folder)
        for name, checksum in manifest.checksums.items():
            if not (folder / name).is_file():
                raise BundleError(f"{folder}: {name} is missing. Copy the bundle again.")
            if _checksum(folder / name) != checksum:
                raise BundleError(f"{folder}: {name} is damaged. Copy the bundle again.")
        return cls(folder, manifest)

    @cached_property
    def version(self) -> str:
        """The name and a digest of all that can change a verdict, as in `compact-3f9a2c1`."""
        content = self.manifest.model_dump_json(
            exclude_defaults=True, exclude={"checksums", "format_version"}
        )
        content += "".join(map(self.part_digest, self.parts))
        return f"{self.manifest.name}-{hashlib.sha256(content.encode()).hexdigest()[:7]}"

    @cached_property
    def parts(self) -> dict[str, Path]:
        """The folder of each part that this bundle has."""
        names = sorted({name.split("/")[0] for name in self.manifest.checksums})
        return {name: self.folder / name for name in names}

    def part_digest(self, part: str) -> str:
        """Equal for two bundles just when they hold the same files for this part."""
        if part in self.manifest.built_from:
            return self.manifest.built_from[part]
        files = sorted(pair for pair in self.manifest.checksums.items() if _is_in(pair[0], part))
        return hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]


def write_bundle(folder: Path, manifest: Manifest, parts: Mapping[str, Path]) -> Bundle:
    """Copy the parts into a bundle at `folder`, whole or not at all, replacing any bundle there."""
    check_destination(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        staged = Path(scratch) / "new"
        staged.mkdir()
        for name, source in parts.items():
            shutil.copytree(source, staged / name, copy_function=shutil.copyfile)
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        checksums = {path.relative_to(staged).as_posix(): _checksum(path) for path in files}
        manifest = manifest.model_copy(update={"checksums": checksums})
        (staged / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch) / "old")
        staged.rename(folder)
    return Bundle(folder, manifest)


def check_destination(folder: Path) -> None:
    """Refuse a place where writing a bundle would destroy something else."""
    if not folder.exists():
        return
    if folder.is_dir():
        present = {path.name for path in folder.iterdir()}
        if MANIFEST in present:
            present -= {MANIFEST, *Bundle(folder, _read_manifest(folder)).parts}
        if not present:
            return
    raise BundleError(f"{folder} holds something other than a bundle. Choose a new folder.")


def _read_manifest(folder: Path) -> Manifest:
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(fields, dict):
            check_format(folder, fields.get("format_version"), FORMAT_VERSION)
        return Manifest.model_validate(fields)
    except OSError as error:
        raise BundleError(
            f"{folder}: cannot read {MANIFEST} ({error.strerror}). "
            "Name compact, full or a bundle's folder."
        ) from error
    except ValidationError as error:
        raise BundleError(f"{folder}: {MANIFEST} is damaged ({describe(error)}).") from error
    except ValueError as error:
        raise BundleError(f"{folder}: {MANIFEST} is damaged ({error}).") from error


def _is_in(name: str, part: str) -> bool:
    return name.startswith(f"{part}/")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
