"""Text, links and pictures out of HTML.

Patterns do this, not a tree builder, because a tree of hostile nesting takes quadratic time.
A tag or comment that never closes runs to the end, as in a browser, so each pattern is linear.
"""

import html
import re
import unicodedata
from urllib.parse import urljoin, urlsplit

_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+(?:>|\Z)"""
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|svg|template)\b.*?(?:</\1\s*>|\Z)|&#\d{9,};?",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(rf"<[/!?]?([a-zA-Z][\w:-]*+){_ATTRIBUTES}")
_ATTRIBUTE = re.compile(r"""\s([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_INLINE = "a|abbr|b|cite|code|del|em|font|i|ins|mark|q|s|small|span|strong|sub|sup|u|wbr"
_INLINE_TAGS = frozenset(_INLINE.split("|"))
_CERTAINLY_HTML = re.compile(
    rf"</(?:{_INLINE}|p|div|li|h\d|td|blockquote)>|<(?:br ?/?>|p>|img )", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,7}|#[xX][0-9a-fA-F]{2,6});")
_ORNAMENT = re.compile(r"emoji|smiley|/~[a-z]{1,2}\d?/|gravatar|\.svg(?:\?|$)")
_SMALLEST_PICTURE_PIXELS = 50


def html_to_text(markup: str) -> str:
    """The words that a browser would show, on one line."""
    # With no ">" anywhere, as in "a<b holds", this is plain text that was labelled HTML.
    shown = _HIDDEN.sub("", markup)
    if ">" in shown:
        shown = _TAG.sub(_gap, shown)
    return " ".join(html.unescape(shown).split())


def _gap(tag: re.Match[str]) -> str:
    return "" if tag[1].lower() in _INLINE_TAGS else " "


def unescape(text: str) -> str:
    """Decode whole entities only: `&copy=1` in a link is not one."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def plain_text(text: str) -> str:
    """Text from a field that may or may not hold HTML. "a <b and c> d" stays as it is."""
    if "<" in text and _CERTAINLY_HTML.search(text):
        text = html_to_text(text)
    else:
        text = unescape(text).strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def first_picture(markup: str) -> str:
    """The link of the first picture that is not a tracking pixel, an icon or an emoji."""
    for tag in _TAG.finditer(markup):
        if tag[1].lower() != "img":
            continue
        found = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(tag[0])}
        link = unescape(found.get("data-src") or found.get("src", ""))
        tiny = any(
            0 <= pixels(found.get(side, "")) < _SMALLEST_PICTURE_PIXELS
            for side in ("width", "height")
        )
        if link and not (tiny or link.startswith("data:") or _ORNAMENT.search(link)):
            return link
    return ""


def pixels(size: str) -> int:
    """A width or height attribute as a number; -1 if it is none."""
    return int(size) if size.isdecimal() and len(size) < 7 else -1


def web_link(link: str, base: str = "") -> str:
    """The link in full if it is http(s), else nothing."""
    link = link.strip()
    try:
        if link and base:
            link = urljoin(base, link)
        parts = urlsplit(link)
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.netloc else ""
