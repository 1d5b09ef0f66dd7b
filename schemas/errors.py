"""Every error that newsieve reports to its user. Each says whether waiting can cure it."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class NewsieveError(Exception):
    """A fault whose message names the place, the cause and the way out."""

    retriable = False


class InputError(NewsieveError):
    """A file, row or message cannot be used."""


class SettingsError(NewsieveError):
    """A flag, variable or credential is wrong."""


class BundleError(NewsieveError):
    """A bundle is missing, damaged, or of a newer format."""


class MissingExtraError(NewsieveError):
    """An optional dependency is not installed."""


class UnavailableError(NewsieveError):
    """The broker or Triton cannot be reached for now."""

    retriable = True


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed. In the newsieve folder, run: pip install ".[{extra}]"'
        ) from error


def check_format(place: object, version: object, newest: int) -> None:
    """Refuse a stored model that a later release wrote."""
    if isinstance(version, int) and version > newest:
        raise BundleError(
            f"{place} has format {version}, and this newsieve reads up to {newest}. "
            "Upgrade newsieve."
        )


def describe(error: ValidationError) -> str:
    """Name each bad field and its fault on one line, without repeating the input."""
    faults = []
    for fault in error.errors(include_url=False, include_input=False):
        field = ".".join(str(step) for step in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{field}: {cause}" if field else cause)
    return "; ".join(faults)
