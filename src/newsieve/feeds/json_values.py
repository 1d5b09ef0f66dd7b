"""Parsing JSON, and reaching into a stranger's JSON, where any part may be absent or odd."""

from typing import Any

from pydantic_core import from_json

from newsieve.schemas.errors import InputError

JsonObject = dict[str, Any]

_META_LEVELS = 32


def parse_json(text: str | bytes) -> object:
    try:
        return from_json(text, cache_strings="keys")
    except (ValueError, TypeError) as error:
        cause = str(error).replace(" at line 1 column", " at column")
        raise InputError(f"not valid JSON: {cause}") from error


def check_meta(value: object, levels: int = _META_LEVELS) -> None:
    """`meta` comes back inside verdicts, which subscribers must still be able to parse."""
    if isinstance(value, dict | list):
        if levels == 0:
            raise InputError(f"meta is nested more than {_META_LEVELS} levels deep")
        for inner in value.values() if isinstance(value, dict) else value:
            check_meta(inner, levels - 1)


def at(value: object, *path: str | int) -> object:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def string(value: object, *path: str | int) -> str:
    """The text or whole number at the path, or else the empty string."""
    found = at(value, *path)
    return found if isinstance(found, str) else str(found) if type(found) is int else ""


def objects(value: object, *path: str | int) -> list[JsonObject]:
    """The objects in the list at the path. A lone object counts as a list of one."""
    found = at(value, *path)
    listed = found if isinstance(found, list) else [found]
    return [inner for inner in listed if isinstance(inner, dict)]
