"""The flags that every command on labelled rows shares."""

import functools
from collections.abc import Callable
from typing import Any

import click

from newsieve.training.labels import TARGETS, LabelSettings, Target


def label_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass them on as one `label_settings` argument."""

    @click.option(
        "--head",
        type=click.Choice(TARGETS),
        help="What the labels are about, where they do not say (0/1) or say several things.",
    )
    @click.option(
        "--label-map",
        multiple=True,
        callback=_parse_pairs,
        metavar="LABEL=CLASS,...",
        help="What your labels mean. A class is satire, false, tampered, genuine or skip.",
    )
    @functools.wraps(command)
    def gathered(*args: Any, head: Target | None, label_map: dict[str, str], **rest: Any) -> None:
        command(*args, label_settings=LabelSettings(head, label_map), **rest)

    return gathered


def _parse_pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair.rpartition("=") for value in given for pair in value.split(",") if pair]
    if not all(label for label, _, _ in pairs):
        raise click.BadParameter("write LABEL=CLASS pairs, as in 0=false,1=genuine")
    return {label: word for label, _, word in pairs}
