"""The figures as rows: flat records for programs, and worded tables for people."""

from collections.abc import Iterator
from dataclasses import asdict

from newsieve.schemas import Label
from newsieve.training.evaluation.figures import (
    PREVALENCE,
    EvaluationSettings,
    HeadFigures,
    OutletFigures,
)
from newsieve.training.evaluation.intervals import Estimate

Row = dict[str, object]

OUTLETS_SHOWN = 30
PREDICTORS = {"model": "model", "majority": "majority class", "length": "length alone"}


def records(result: HeadFigures) -> Iterator[Row]:
    """One for each measure of each predictor, and one for each class of each outlet."""

    def record(of: str, outlet: str | None, measure: str, figure: Estimate, rows: int) -> Row:
        interval = {name: round(value, 4) for name, value in asdict(figure).items()}
        where = {"head": result.head, "predictor": of, "outlet": outlet}
        return {**where, "measure": measure, **interval, "rows": rows}

    positives, negatives = result.positives.total(), result.negatives.total()
    counted = {"recall": positives, "flag_rate": negatives}
    for predictor, figures in result.figures.items():
        for measure, figure in figures.items():
            rows = counted.get(measure, positives + negatives)
            yield record(predictor, None, measure, figure, rows)
    for outlet in result.outlets:
        measure = "recall" if outlet.positive else "flag_rate"
        yield record("model", outlet.name, measure, outlet.flagged, outlet.rows)


def measure_titles(result: HeadFigures, settings: EvaluationSettings) -> dict[str, str]:
    return {
        "accuracy": "accuracy",
        "f1": "F1",
        "auc": "AUC",
        "recall_at_budget": f"recall, {_percent(settings.flag_budget)} of genuine flagged",
        "calibration_error": f"calibration error, base rate {_percent(settings.base_rate)}",
        "recall": f"{result.head} rows flagged by the bundle",
        "flag_rate": "genuine rows flagged by the bundle",
        "precision_at_1_percent": f"precision if {_percent(PREVALENCE)} is {result.head}",
    }


def figure_table(result: HeadFigures, settings: EvaluationSettings) -> Iterator[Row]:
    """The model beside its baselines."""
    for measure, title in measure_titles(result, settings).items():
        row: Row = {"measure": title, "model": str(result.figures["model"][measure])}
        for baseline in ("majority", "length"):
            figure = result.figures[baseline].get(measure)
            row[baseline] = f"{100 * figure.value:.1f}" if figure else ""
        yield row


def verdict_table(result: HeadFigures) -> Iterator[Row]:
    for name, verdicts in ((result.head, result.positives), ("genuine", result.negatives)):
        yield {"class": name, **{label.value: verdicts[label] for label in Label}}


def outlet_table(result: HeadFigures) -> Iterator[Row]:
    for outlet in shown_outlets(result):
        yield {
            "outlet": outlet.name,
            "class": result.head if outlet.positive else "genuine",
            "rows": outlet.rows,
            "flagged": str(outlet.flagged),
        }


def shown_outlets(result: HeadFigures) -> list[OutletFigures]:
    """The largest outlets: positive ones first, then by how often they are flagged."""
    largest = result.outlets[:OUTLETS_SHOWN]
    return sorted(largest, key=lambda outlet: (not outlet.positive, -outlet.flagged.value))


def describe_rows(result: HeadFigures) -> str:
    counts = f"{result.positives.total():,} {result.head} and {result.negatives.total():,} genuine"
    unscored = f" {result.unscored:,} got no score, and rank lowest." if result.unscored else ""
    seen = f" The bundle was trained on {result.trained_on:,} of them." if result.trained_on else ""
    drawn = f", from {result.groups:,} groups" if result.groups else ""
    return f"{counts} rows.{seen}{unscored} Figures in percent, with 95% intervals{drawn}."


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
