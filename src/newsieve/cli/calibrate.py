"""`newsieve calibrate`: thresholds for your own unlabelled traffic."""

from contextlib import closing
from pathlib import Path

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.input_options import files_argument, finish_reading, input_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader


@click.command("calibrate")
@files_argument
@click.option(
    "--flag-rate",
    required=True,
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="R",
    help="The share of items to flag: 0.02 for 2%.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The new bundle's folder.",
)
@click.option("--per-source", is_flag=True, help="Give each large source its own thresholds.")
@input_options(pictures=True)
@classifier_options
@format_option
def command(
    files: tuple[str, ...],
    flag_rate: float,
    out: Path,
    per_source: bool,
    reader: Reader,
    classifier_settings: ClassifierSettings,
    output_format: OutputFormat,
) -> None:
    """Copy a bundle, with thresholds that flag a chosen share of items like these.

    No labels are needed. Scores stay as they are. The rate counts the models' flags, and not those
    from fact checks or outlet lists.
    """
    from newsieve.classifier import Classifier
    from newsieve.models.bundle import check_destination, write_bundle
    from newsieve.training import calibration

    check_destination(out)
    with closing(Classifier(classifier_settings)) as classifier:
        traffic = calibration.observe(classifier, reader.batches(files))
    bundle = classifier.bundle
    adjustments = calibration.adjust_overall(bundle.manifest, traffic, flag_rate)
    if per_source:
        adjustments += calibration.adjust_sources(bundle.manifest, traffic, flag_rate)
    written = write_bundle(
        out, calibration.apply_adjustments(bundle.manifest, adjustments), bundle.parts
    )
    RowWriter(output_format).write(
        {
            "language": adjustment.language,
            "source": adjustment.source or "(all)",
            "items": adjustment.items,
            "flagged_before": round(adjustment.rate_before, 4),
            "flagged_now": round(adjustment.rate_after, 4),
            "satire_threshold": round(adjustment.thresholds.satire, 4),
            "false_threshold": round(adjustment.thresholds.false, 4),
        }
        for adjustment in adjustments
    )
    click.echo(f"Wrote {written.version} to {out}. Use it with --bundle {out}", err=True)
    finish_reading(reader)
