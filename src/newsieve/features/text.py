"""Normalising: what is left of a text once the marks of its outlet and platform are gone."""

import re
import unicodedata
from typing import NamedTuple

_LINK_OR_HANDLE = re.compile(
    r"https?://\S+|\bwww\.\S+|\b[a-z0-9-]+(?:\.[a-z0-9-]+){0,4}\.[a-z]{2,6}/\S*"
    r"|(?<!\w)(?:rt )?@\w[\w.@-]*:?"
)
_AGENCY = r"(?:reuters|ap|afp|upi|cnn|bloomberg|dpa|efe|pti|ani|ians|aap|pa|xinhua|aa|dha|iha)"
_WIRE_PREFIX = re.compile(
    rf"(?:[^\W\d][\w .,/'-]{{0,48}} ?)?\({_AGENCY}\) ?[-:]+ ?"
    r"|(?:[^\W\d][\w .,/'-]{0,32} ?)?\([a-z][a-z .]{1,24}\) -+ "
    rf"|\({_AGENCY}\) ?|(?:reuters|afp|upi|ap)(?::| -+) "
    r"|(?:breaking(?: news)?|exclusive|urgent|just in|updated?|son dakika)"
    r"(?: \d{1,2})? ?(?::| -+|(?<=\d)-) ?"
)
_QUOTE_MARK = re.compile(r"(?<!\w)'|'(?!\w)")
# The bounds keep caches of words small, whatever the input.
_WORD = re.compile(r"[^\W_]{1,60}(?:'[^\W_]{1,20}){0,2}")


class _Folding(dict[int, str | None]):
    """A `str.translate` table that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        category = unicodedata.category(character)
        if character in "'`´‘’‚‛ʼ′‹›":
            folded = "'"
        elif character in '"“”„‟«»″#\u0307\ufe0e\ufe0f\u20e3' or category == "Cf":
            folded = ""
        elif category == "Pd":
            folded = "-"
        elif category[0] == "C" or category in ("So", "Sk") or character in "‼⁉ℹ↔":
            folded = " "
        elif character in "İı":
            # Upper-casing maps both i and ı to I, so only one letter for all four ignores case.
            folded = "i"
        else:
            folded = unicodedata.normalize("NFKC", character).casefold()
        self[code] = folded
        return folded


_FOLDING = _Folding()


class Text(NamedTuple):
    """An item's normalised text and body, and their words."""

    headline: str
    body: str
    headline_words: list[str]
    words: list[str]
    """Of the headline, then the body."""


def fold(text: str) -> str:
    """One letter case, one apostrophe and one dash; no double quotes, emoji or control codes."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return text.translate(_FOLDING)


def normalise(text: str) -> str:
    """Folded text without links, handles, quote marks, a wire prefix or a closing full stop."""
    text = fold(text)
    if "/" in text or "@" in text or "www." in text:
        text = _LINK_OR_HANDLE.sub(" ", text)
    if "'" in text:
        text = _QUOTE_MARK.sub("", text)
    text = " ".join(text.split())
    start = 0
    while prefix := _WIRE_PREFIX.match(text, start):
        start = prefix.end()
    return text[start:].rstrip(". ")


def split_words(normalised: str) -> list[str]:
    return _WORD.findall(normalised)


def prepare(text: str, body: str | None = None) -> Text:
    headline = normalise(text)
    headline_words = split_words(headline)
    if not body:
        return Text(headline, "", headline_words, headline_words)
    # Feeds often repeat the headline at the start of the body; it must not count twice.
    rest = normalise(body).removeprefix(headline).lstrip(". ")
    return Text(headline, rest, headline_words, headline_words + split_words(rest))
