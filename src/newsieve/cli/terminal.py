"""Keeps other people's text from acting on a terminal."""

import re

# Control codes, and the marks that reorder text on the screen.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """The text on one line, with a space in place of each run of control codes."""
    return _ACTIVE.sub(" ", text)
