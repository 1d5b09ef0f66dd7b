"""A batch's columns into one Verdict per item."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.fusion import HeadScores
from newsieve.features.arrays import Floats
from newsieve.schemas import Label, Scores, Verdict

DECIMALS = 4


def write_verdicts(
    model: str, batch: Batch, findings: Findings, scores: HeadScores, labels: Sequence[Label]
) -> list[Verdict]:
    now = datetime.now(UTC)
    now = now.replace(microsecond=now.microsecond // 1000 * 1000)
    score_rows = _rows([scores["satire"], scores["false"], findings.tampered])
    signal_rows = _rows(findings.signals.values())
    return [
        Verdict(
            id=item.id,
            label=labels[row],
            scores=Scores(satire=satire, false=false, tampered=tampered),
            signals=dict(zip(findings.signals, signal_rows[row], strict=True)),
            evidence=findings.evidence[row],
            skipped=findings.skipped[row],
            text=item.text,
            url=item.url,
            source=item.source,
            published=item.published,
            language=batch.languages[row],
            meta=item.meta,
            topic=findings.topics[row],
            topic_snapshot=findings.topic_snapshot,
            model=model,
            decided_at=now,
        )
        for row, (item, (satire, false, tampered)) in enumerate(
            zip(batch.items, score_rows, strict=True)
        )
    ]


def _rows(columns: Iterable[Floats]) -> list[list[float | None]]:
    table = np.stack(list(columns), axis=1, dtype=np.float64).round(DECIMALS)
    cells = table.astype(object)
    cells[np.isnan(table)] = None
    rows: list[list[float | None]] = cells.tolist()
    return rows
