"""The flags that every command with a classifier shares."""

import functools
from collections.abc import Callable
from typing import Any

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.models.network import Device

bundle_option = click.option(
    "--bundle",
    envvar="NEWSIEVE_BUNDLE",
    default="compact",
    show_default=True,
    metavar="NAME_OR_DIR",
    help="The models: compact, full, or a bundle's folder.",
)


def classifier_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass them on as one `classifier_settings` argument."""

    @bundle_option
    @click.option(
        "--triton",
        envvar="NEWSIEVE_TRITON",
        metavar="HOST:PORT",
        help="Run the networks in this Triton server (gRPC), not in this process.",
    )
    @click.option(
        "--device",
        envvar="NEWSIEVE_DEVICE",
        type=click.Choice(["cpu", "cuda"]),
        default="cpu",
        show_default=True,
        help="Where networks in this process run.",
    )
    @functools.wraps(command)
    def gathered(*args: Any, bundle: str, triton: str | None, device: Device, **rest: Any) -> None:
        command(*args, classifier_settings=ClassifierSettings(bundle, triton, device), **rest)

    return gathered
