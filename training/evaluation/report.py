"""The figures as one HTML page, with its plots drawn in SVG. It loads nothing and runs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import jinja2
import numpy as np

from newsieve.training.evaluation import tables
from newsieve.training.evaluation.figures import PREVALENCE, EvaluationSettings, HeadFigures
from newsieve.training.evaluation.ranking import Doubles, Ranking

HISTOGRAM_BINS = 20


@dataclass(frozen=True)
class Report:
    bundle_version: str
    files: Sequence[str]
    settings: EvaluationSettings
    results: Sequence[HeadFigures]


def render(report: Report) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("newsieve.training.evaluation", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        percent=lambda share: f"{100 * share:.1f}",
        count=lambda number: f"{round(number):,}",
        polyline=_polyline,
        histogram=_histogram,
    )
    return pages.get_template("report.html").render(
        report=report, settings=report.settings, tables=tables, prevalence=PREVALENCE
    )


def _polyline(curve: Sequence[Doubles]) -> str:
    """Points on a square of side 100, without the repeats that a large file would bring."""
    points = (f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in zip(*curve[:2], strict=True))
    return " ".join(dict.fromkeys(points))


def _histogram(ranking: Ranking) -> Doubles:
    """The share of negative and of positive rows in each band, with the tallest bar at 1."""
    shares = np.array(
        [
            np.histogram(ranking.levels.clip(-1), HISTOGRAM_BINS, (0, 1), weights=rows)[0]
            / rows.sum()
            for rows in (ranking.negatives, ranking.positives)
        ]
    )
    heights: Doubles = shares / shares.max()
    return heights
