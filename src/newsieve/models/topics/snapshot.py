"""Topic models at one moment, in the one format that files, bundles and Kafka hold."""

import hashlib
import io
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from newsieve.features.documents import Documents
from newsieve.models.bundle import Bundle
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.summary import TopicSummary
from newsieve.models.topics.window import Window
from newsieve.schemas.errors import BundleError, check_format

FORMAT_VERSION = 1
FILE_NAME = "topics.npz"
# Counts are rounded to this. Most are next to nothing, and round numbers compress well.
_STORED_STEP = np.float32(1 / 64)


@dataclass(frozen=True)
class Progress:
    """What the learner needs, besides its model, to go on where it stopped."""

    window: Window
    offsets: Mapping[int, int]
    """The next verdict to read, by partition."""


@dataclass(frozen=True)
class Snapshot:
    model: TopicModel
    """Learned from everything. An item's topic comes from it."""
    classes: Mapping[str, TopicModel] = field(default_factory=dict)
    """By label, each learned from the items with that label alone."""
    summaries: Sequence[TopicSummary] = ()
    progress: Progress | None = None

    def rising(self) -> list[TopicSummary]:
        """The fastest first."""
        return [summary for summary in self.summaries if summary.rising]

    def summaries_of(self, model: TopicModel) -> list[TopicSummary]:
        return [summary for summary in self.summaries if summary.id in model.ids]


class _Names(BaseModel):
    ids: list[str] = Field(min_length=1)
    words: list[str]


class _Header(BaseModel):
    format_version: int = FORMAT_VERSION
    labels: list[str]
    models: list[_Names]
    """The model of everything, then one for each label."""
    summaries: Sequence[TopicSummary]
    items_seen: int = 0
    offsets: Mapping[int, int] | None = None


def digest_of(encoded: bytes) -> str:
    """Names a snapshot by its content."""
    return hashlib.sha256(encoded).hexdigest()[:12]


def encode(snapshot: Snapshot) -> bytes:
    models = [snapshot.model, *snapshot.classes.values()]
    names = [_Names(ids=list(model.ids), words=list(model.words)) for model in models]
    header = _Header(labels=list(snapshot.classes), models=names, summaries=snapshot.summaries)
    arrays: dict[str, Any] = {}
    for number, model in enumerate(models):
        arrays[f"terms{number}"] = model.terms
        arrays[f"counts{number}"] = np.round(model.counts / _STORED_STEP) * _STORED_STEP
    if snapshot.progress:
        window = snapshot.progress.window
        header.items_seen, header.offsets = window.seen, snapshot.progress.offsets
        arrays |= window.documents._asdict() | {"flagged": window.flagged}
    archive = io.BytesIO()
    text = np.frombuffer(header.model_dump_json().encode(), np.uint8)
    np.savez_compressed(archive, header=text, **arrays)
    return archive.getvalue()


def decode(encoded: bytes, origin: object) -> Snapshot:
    """`origin` names the place in an error."""
    try:
        arrays = np.lib.npyio.NpzFile(io.BytesIO(encoded), allow_pickle=False)
        fields = json.loads(arrays["header"].tobytes())
        check_format(origin, fields["format_version"], FORMAT_VERSION)
        header = _Header.model_validate(fields)
        model, *classes = (_model(arrays, *numbered) for numbered in enumerate(header.models))
        by_label = dict(zip(header.labels, classes, strict=True))
        return Snapshot(model, by_label, header.summaries, _progress(arrays, header))
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise BundleError(f"{origin}: the topic models are damaged.") from error


def read_snapshot(folder: Path) -> Snapshot:
    file = folder / FILE_NAME
    if not file.is_file():
        raise BundleError(f"{folder} holds no {FILE_NAME}. Name a folder that `topics fit` wrote.")
    return decode(file.read_bytes(), file)


def bundled_snapshot(bundle: Bundle) -> Snapshot | None:
    return read_snapshot(bundle.parts["topics"]) if "topics" in bundle.parts else None


def write_snapshot(folder: Path, snapshot: Snapshot) -> None:
    """Whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{FILE_NAME}.partial"
    partial.write_bytes(encode(snapshot))
    partial.replace(folder / FILE_NAME)


def _model(arrays: Mapping[str, NDArray[Any]], number: int, names: _Names) -> TopicModel:
    terms = arrays[f"terms{number}"].reshape(len(names.words))
    counts = arrays[f"counts{number}"].reshape(len(names.words), len(names.ids))
    return TopicModel(terms, names.words, counts, names.ids)


def _progress(arrays: Mapping[str, NDArray[Any]], header: _Header) -> Progress | None:
    if header.offsets is None:
        return None
    documents = Documents(arrays["terms"], arrays["lengths"])
    return Progress(Window(documents, arrays["flagged"], header.items_seen), header.offsets)
