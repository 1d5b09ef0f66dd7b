"""Reads each picture once, asks the networks about it, and remembers what was found."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache
from scipy.special import expit

from newsieve.classifier.backend import Backend
from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.tampering import Tampering, judge_tampering
from newsieve.features.fingerprint import fingerprint
from newsieve.features.picture import Picture, Pixels, picture_bytes, read_picture
from newsieve.features.picture_measures import PictureMeasures, measure
from newsieve.models.bundle import Bundle
from newsieve.models.vilbert import request
from newsieve.models.vilbert.config import PAIR_HEADS, PairHead
from newsieve.schemas import Evidence
from newsieve.schemas.errors import InputError

_REMEMBERED_BYTES = 32_000_000
_PAIRS_PER_REQUEST = 32


@dataclass(frozen=True)
class _Seen:
    """All that depends on a picture alone."""

    measures: PictureMeasures
    fingerprint: bytes | None
    tampering: Tampering | str
    """Or why it could not be judged."""
    thumbnail: Pixels | None

    @property
    def size_bytes(self) -> int:
        return 1500 + (0 if self.thumbnail is None else self.thumbnail.nbytes)


class PictureExaminer:
    def __init__(self, bundle: Bundle, backend: Backend, heads: Sequence[PairHead]) -> None:
        self._bundle = bundle
        self._backend = backend
        self._heads = heads
        self._seen: LRUCache[bytes, _Seen] = LRUCache(_REMEMBERED_BYTES, lambda it: it.size_bytes)
        self._remembering = Lock()

    def examine(self, rows: Sequence[int], batch: Batch, findings: Findings) -> None:
        for start in range(0, len(rows), _PAIRS_PER_REQUEST):
            thumbnails = {}
            for row in rows[start : start + _PAIRS_PER_REQUEST]:
                seen = self._see(batch.items[row].image or "")
                if isinstance(seen, InputError):
                    findings.skipped[row]["image"] = str(seen)
                    continue
                self._report(seen, row, findings)
                if seen.thumbnail is not None and batch.texts[row].words:
                    thumbnails[row] = seen.thumbnail
            if thumbnails:
                self._score_pairs(thumbnails, batch, findings)

    def _see(self, uri: str) -> _Seen | InputError:
        key = hashlib.sha256(uri.encode(errors="replace")).digest()
        with self._remembering:
            seen = self._seen.get(key)
        if seen is None:
            try:
                picture = read_picture(picture_bytes(uri))
            except InputError as error:
                return error
            seen = self._study(picture)
            with self._remembering:
                self._seen[key] = seen
        return seen

    def _study(self, picture: Picture) -> _Seen:
        measures = measure(picture)
        return _Seen(
            measures,
            fingerprint(picture.pixels),
            judge_tampering(picture.pixels, measures.quality, self._bundle, self._backend),
            request.thumbnail(picture.pixels) if self._heads else None,
        )

    def _report(self, seen: _Seen, row: int, findings: Findings) -> None:
        findings.fingerprints[row] = seen.fingerprint
        findings.column("ela.mean")[row] = seen.measures.mean_error
        findings.column("ela.peak")[row] = seen.measures.peak_error
        findings.column("ela.quality")[row] = seen.measures.quality or np.nan
        if isinstance(seen.tampering, str):
            findings.skipped[row]["image"] = seen.tampering
            return
        findings.tampered[row] = seen.tampering.probability
        findings.column("ela.splice")[row] = seen.tampering.hottest
        findings.column("ela.copied")[row] = seen.tampering.copied_share
        if findings.tampered[row] > self._bundle.manifest.tampered_threshold:
            findings.evidence[row].append(Evidence(kind="picture", summary=seen.tampering.summary))

    def _score_pairs(self, thumbnails: dict[int, Pixels], batch: Batch, findings: Findings) -> None:
        captions = [request.caption(batch.texts[row]) for row in thumbnails]
        answer = self._backend.run("vilbert", request.pack(captions, [*thumbnails.values()]))
        for head in self._heads:
            logits = answer["logits"][:, PAIR_HEADS.index(head)]
            findings.report(f"vilbert.{head}", np.array([*thumbnails]), expit(logits))
