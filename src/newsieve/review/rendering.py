"""Templates into replies. Everything in them is escaped, and only web links become links."""

from datetime import UTC, datetime

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from newsieve.classifier.knowledge.outlets import host_of
from newsieve.schemas.knowledge import is_web_link


def _ago(moment: datetime) -> str:
    minutes = int(datetime.now(UTC).timestamp() - moment.timestamp()) // 60
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{moment:%Y-%m-%d}"


_TEMPLATES = Environment(
    loader=PackageLoader("newsieve.review"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(ago=_ago, host=host_of)
_TEMPLATES.tests["web_link"] = lambda text: bool(text) and is_web_link(text)


def render(template: str, **values: object) -> web.Response:
    page = _TEMPLATES.get_template(template).render(values)
    return web.Response(text=page, content_type="text/html")
