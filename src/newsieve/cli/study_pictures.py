"""`newsieve study pictures`: ViLBERT against its baselines, on any labelled pairs."""

from pathlib import Path
from typing import Any, get_args

import click
import numpy as np

from newsieve.cli.input_options import files_argument, finish_reading, input_options
from newsieve.cli.label_options import label_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader
from newsieve.models.network import Device
from newsieve.models.vilbert.config import SIZES, RegionKind
from newsieve.schemas.errors import needs_extra
from newsieve.training.evaluation.intervals import Estimate
from newsieve.training.labels import LabelSettings, find_task
from newsieve.training.pictures.settings import PairSettings


@click.command("pictures", context_settings={"show_default": True})
@files_argument
@click.option(
    "--test",
    "test_files",
    multiple=True,
    metavar="FILE",
    help="Report on these rows. Without them, FILES are cross-validated in five folds.",
)
@click.option(
    "--size",
    type=click.Choice(list(SIZES)),
    default=PairSettings.size,
    help="Of ViLBERT, and of the text encoder in every model.",
)
@click.option(
    "--regions",
    type=click.Choice(get_args(RegionKind)),
    default=PairSettings.regions,
    help="Where a picture's boxes come from.",
)
@click.option(
    "--checkpoint",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Pretrained ViLBERT weights to start from, in the published key layout.",
)
@click.option(
    "--epochs", type=click.IntRange(1), default=PairSettings.epochs, help="For every model."
)
@click.option(
    "--device",
    envvar="NEWSIEVE_DEVICE",
    type=click.Choice(get_args(Device)),
    default=PairSettings.device,
    help="Where to train.",
)
@input_options(labelled=True, pictures=True)
@label_options
@format_option
def command(
    files: tuple[str, ...],
    test_files: tuple[str, ...],
    reader: Reader,
    label_settings: LabelSettings,
    output_format: OutputFormat,
    **training: Any,
) -> None:
    """Compare ViLBERT with text alone, pictures alone, ELA and simple fusion."""
    with needs_extra("torch"):
        from newsieve.training.pictures.comparison import compare

    training_items = list(reader.labelled(files))
    items = [*training_items, *reader.labelled(test_files)]
    task = find_task([item.label for item in items], label_settings)
    is_test = np.asarray(task.rows >= len(training_items))
    table = compare(
        [items[row] for row in task.rows], task.positive, is_test, PairSettings(**training)
    )
    click.echo(f"{table.cases} cases: rows with one picture and one label count once", err=True)
    RowWriter(output_format).write(
        {"model": model, **_cells(figures, output_format)}
        for model, figures in table.figures.items()
    )
    finish_reading(reader)


def _cells(figures: dict[str, Estimate], output_format: OutputFormat) -> dict[str, object]:
    if output_format == "table":
        return {measure: str(figure) for measure, figure in figures.items()}
    return {
        f"{measure}{suffix}": round(value, 4)
        for measure, figure in figures.items()
        for suffix, value in (("", figure.value), ("_low", figure.low), ("_high", figure.high))
    }
