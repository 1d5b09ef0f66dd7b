"""Asks a feed's server whether there is anything new."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import NamedTuple, Self

import aiohttp
from yarl import URL

from newsieve.feeds.address_guard import RefusedAddressError, guarded_socket
from newsieve.feeds.dates import parse_date
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES

_REDIRECTS = 5
_LONGEST_RETRY_AFTER_S = 86_400.0
_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8"


class Validators(NamedTuple):
    """What lets a server answer "not modified"."""

    etag: str = ""
    last_modified: str = ""


@dataclass(frozen=True)
class Download:
    data: bytes
    url: str
    """Where the redirects ended, less any password or query: the base of relative links."""
    content_type: str
    validators: Validators


class PollError(InputError):
    def __init__(self, cause: str, retry_after_s: float = 0.0) -> None:
        super().__init__(cause)
        self.retry_after_s = retry_after_s


class FeedClient:
    """Trusts the host that the user named. A redirect from it may lead only to public ones."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        # With no cap on connections, a server that hangs keeps no other feed waiting.
        self._named = _session(aiohttp.TCPConnector(limit=0))
        guard = partial(guarded_socket, ())
        self._public = _session(aiohttp.TCPConnector(limit=0, socket_factory=guard))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._named.close()
        await self._public.close()

    async def poll(self, url: str, validators: Validators) -> Download | None:
        """The document, or None if it has not changed."""
        try:
            # For the whole exchange: a server that sends a byte a second must run out too.
            async with asyncio.timeout(self._timeout_s):
                return await self._get(URL(url), validators)
        except TimeoutError as error:
            raise PollError(f"no whole answer within {self._timeout_s:g} s") from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise PollError(_cause(error)) from error

    async def _get(self, url: URL, validators: Validators) -> Download | None:
        conditions = zip(("If-None-Match", "If-Modified-Since"), validators, strict=True)
        headers = {name: value for name, value in conditions if value}
        named_host = url.host
        for _ in range(_REDIRECTS + 1):
            session = self._named if url.host == named_host else self._public
            async with session.get(url, headers=headers, allow_redirects=False) as response:
                if response.status == 304:
                    return None
                if response.status // 100 == 3 and "Location" in response.headers:
                    url = url.join(URL(response.headers["Location"]))
                elif response.status // 100 == 2:
                    return await _download(response, url)
                else:
                    raise PollError(f"HTTP status {response.status}", _retry_after_s(response))
        raise PollError("too many redirects")


def _session(connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"newsieve/{version('newsieve')}", "Accept": _ACCEPT},
        timeout=aiohttp.ClientTimeout(),
    )


async def _download(response: aiohttp.ClientResponse, url: URL) -> Download:
    data = bytearray()
    async for chunk in response.content.iter_chunked(1 << 16):
        data += chunk
        if max(len(data), response.content_length or 0) > FEED_BYTES:
            raise PollError(f"the feed is over the limit of {FEED_BYTES // 10**6} MB")
    sent = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    return Download(
        bytes(data),
        str(url.with_user(None).with_query(None)),
        response.headers.get("Content-Type", ""),
        Validators(*(value if value.isprintable() else "" for value in sent)),
    )


def _retry_after_s(response: aiohttp.ClientResponse) -> float:
    """The header holds a number of seconds or a date."""
    value = response.headers.get("Retry-After", "").strip()
    seconds = 0.0
    if value.isdecimal():
        seconds = float(value)
    else:
        with suppress(InputError):
            if moment := parse_date(value):
                seconds = moment.timestamp() - time.time()
    return min(seconds, _LONGEST_RETRY_AFTER_S)


def _cause(error: Exception) -> str:
    """Never the error's own text, which repeats the URL and any key in it."""
    match error:
        case aiohttp.ClientSSLError():
            return f"no trusted TLS connection to {error.host}"
        case aiohttp.ClientConnectorError(os_error=RefusedAddressError()):
            return f"it redirects to {error.host}, a private address. Name that URL itself."
        case aiohttp.ClientConnectorError():
            return f"cannot connect to {error.host}:{error.port}"
        case ValueError() | aiohttp.NonHttpUrlClientError():
            return "not a valid http(s) URL, or a redirect to one that is not"
        case _:
            return "the server broke off or sent no valid answer"
