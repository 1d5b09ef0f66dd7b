"""`newsieve study`: published experiments, repeated on your own labelled rows."""

from typing import TYPE_CHECKING, Any

import click

from newsieve.cli import study_pictures
from newsieve.cli.input_options import files_argument, finish_reading, input_options
from newsieve.cli.label_options import label_options
from newsieve.cli.output import Fields, OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader
from newsieve.training.labels import LabelSettings, Target, find_task
from newsieve.training.study.settings import StudySettings

if TYPE_CHECKING:
    from newsieve.training.study.cross_validation import Result


@click.group("study", context_settings={"show_default": True})
def command() -> None:
    """Repeat a published study on labelled rows, and print its table."""


command.add_command(study_pictures.command, "pictures")


@command.command()
@files_argument
@click.option(
    "--source-features",
    is_flag=True,
    help="Report both without and with the source, category and site, which give labels away.",
)
@click.option("--language", metavar="CODE", help="Such as tr. Detected if not given.")
@click.option(
    "--folds", type=click.IntRange(2), default=StudySettings.folds, help="Of cross-validation."
)
@click.option(
    "--terms",
    type=click.IntRange(1),
    default=StudySettings.terms,
    help="How many n-grams each feature set keeps.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(1),
    default=StudySettings.max_rows,
    help="Draw a sample of this size from larger files.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=StudySettings.seed,
    help="Of the sample, the folds, SMOTE and the trees.",
)
@label_options
@input_options(labelled=True)
@format_option
def lexicon(
    files: tuple[str, ...],
    label_settings: LabelSettings,
    reader: Reader,
    output_format: OutputFormat,
    **study_flags: Any,
) -> None:
    """Seven classifiers on lexicon and n-gram features (Mertoğlu and Genç, 2020).

    The lexicons, TF-IDF and SMOTE are fitted inside each fold.
    """
    from newsieve.training.study.cross_validation import run_study

    settings = StudySettings(**study_flags)
    items = list(reader.labelled(files))
    task = find_task([item.label for item in items], label_settings)
    results = run_study(items, task, settings)
    if output_format == "table":
        click.echo(f"In percent. Precision and recall are of genuine / {task.head} rows.\n")
        RowWriter("table").write(map(_worded, results))
    else:
        RowWriter(output_format).write(_record(result, task.head) for result in results)
    if not settings.source_features and any(item.source or item.category for item in items):
        click.echo("Source and category were left out. --source-features adds them.", err=True)
    finish_reading(reader)


def _worded(result: "Result") -> Fields:
    return {
        "classifier": result.variant.classifier,
        "features": result.variant.feature_set
        + (" + source" if result.variant.with_source else ""),
        "precision": " / ".join(f"{100 * share:.1f}" for share in result.precision),
        "recall": " / ".join(f"{100 * share:.1f}" for share in result.recall),
        "accuracy": str(result.accuracy),
        "F1": f"{100 * result.f1:.1f}",
    }


def _record(result: "Result", head: Target) -> Fields:
    figures = {
        "precision_genuine": result.precision[0],
        "precision_positive": result.precision[1],
        "recall_genuine": result.recall[0],
        "recall_positive": result.recall[1],
        "accuracy": result.accuracy.value,
        "accuracy_low": result.accuracy.low,
        "accuracy_high": result.accuracy.high,
        "f1": result.f1,
    }
    rounded = {name: round(value, 4) for name, value in figures.items()}
    return {"head": head, **result.variant._asdict(), **rounded}
