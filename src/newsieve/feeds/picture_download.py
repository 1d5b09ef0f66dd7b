"""Downloads items' pictures, concurrently and within limits, before they are classified."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import aiohttp
from aiohttp.abc import AbstractResolver
from cachetools import TTLCache
from yarl import URL

from newsieve.feeds.address_guard import guarded_socket
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.feeds.picture_files import ItemT, check_size, data_uri, without_picture
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

CONCURRENT_DOWNLOADS = 64
PART_BYTES = 128_000_000
_REMEMBERED_BYTES = 32_000_000
_LINK = re.compile(r"\s*https?://", re.IGNORECASE)


@dataclass
class _Allowance:
    """What the downloads of one part may still take into memory, together."""

    left_bytes: int

    def spend(self, size_bytes: int) -> None:
        if size_bytes > self.left_bytes:
            raise InputError(f"the pictures of its batch are over {PART_BYTES // 1_000_000} MB")
        self.left_bytes -= size_bytes


class PictureDownloader:
    """Make it inside the event loop that uses it. It sends no cookies and uses no proxy."""

    def __init__(
        self, settings: DownloadSettings, resolver: AbstractResolver | None = None
    ) -> None:
        self._settings = settings
        self._slow_hosts: TTLCache[str, bool] = TTLCache(10_000, settings.rest_s)
        self._recent: TTLCache[str, str] = TTLCache(_REMEMBERED_BYTES, 600, getsizeof=len)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                # Waiting for a free connection would count against an innocent host's time.
                limit=0,
                resolver=resolver,
                socket_factory=partial(guarded_socket, settings.allowed_networks),
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "newsieve", "Accept": "image/*"},
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def attach(self, items: Sequence[ItemT]) -> AsyncIterator[list[ItemT]]:
        """The same items in order, each link replaced by its picture or the reason it has none.

        They come in parts, so that the caller need hold only one part's pictures at a time.
        """
        for part, links in _parts(items):
            allowance = _Allowance(PART_BYTES)
            outcomes = await asyncio.gather(*(self._fetch(link, allowance) for link in links))
            by_link = dict(zip(links, outcomes, strict=True))
            yield [_filled(item, by_link.get(item.image or "")) for item in part]

    async def _fetch(self, link: str, allowance: _Allowance) -> str | InputError:
        if picture := self._recent.get(link):
            return picture
        try:
            url = URL(link.strip())
            host = url.host_port_subcomponent or ""
            if host in self._slow_hosts:
                return InputError(f"{host} was too slow a moment ago")
            async with asyncio.timeout(self._settings.timeout_s):
                picture = data_uri(await self._read(url, allowance))
        except TimeoutError:
            self._slow_hosts[host] = True
            return InputError(f"{host} took over {self._settings.timeout_s:g} s")
        except InputError as error:
            return error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return InputError(_cause(error))
        self._recent[link] = picture
        return picture

    async def _read(self, url: URL, allowance: _Allowance) -> bytes:
        async with self._session.get(url, max_redirects=5) as response:
            if response.status != 200:
                raise InputError(f"HTTP status {response.status}")
            check_size(response.content_length or 0)
            body = bytearray()
            async for chunk in response.content.iter_chunked(1 << 16):
                allowance.spend(len(chunk))
                body += chunk
                check_size(len(body))
            return bytes(body)


def with_pictures(
    batches: Iterable[Sequence[ItemT]], settings: DownloadSettings
) -> Iterator[list[ItemT]]:
    """`PictureDownloader.attach` for callers that have no event loop."""

    async def attached() -> AsyncIterator[list[ItemT]]:
        async with PictureDownloader(settings) as downloader:
            for batch in batches:
                async for part in downloader.attach(batch):
                    yield part

    async def next_part() -> list[ItemT] | None:
        return await anext(parts, None)

    parts = attached()
    with asyncio.Runner() as runner:
        while (part := runner.run(next_part())) is not None:
            yield part


def _parts(items: Sequence[ItemT]) -> Iterator[tuple[list[ItemT], set[str]]]:
    part: list[ItemT] = []
    links: set[str] = set()
    for item in items:
        if link := _link_of(item):
            if len(links) == CONCURRENT_DOWNLOADS:
                yield part, links
                part, links = [], set()
            links.add(link)
        part.append(item)
    if part:
        yield part, links


def _link_of(item: Item) -> str | None:
    return item.image if item.image and _LINK.match(item.image) else None


def _filled(item: ItemT, outcome: str | InputError | None) -> ItemT:
    if isinstance(outcome, InputError):
        return without_picture(item, f"not downloaded: {outcome}")
    return item if outcome is None else item.model_copy(update={"image": outcome})


def _cause(error: Exception) -> str:
    """Never the error's own text, which repeats the link and any password in it."""
    match error:
        case aiohttp.ClientConnectorError():
            return f"{error.host}: {error.strerror or 'no connection'}"
        case aiohttp.TooManyRedirects():
            return "too many redirects"
        case ValueError() | aiohttp.NonHttpUrlClientError():
            return "not a valid http(s) link"
        case _:
            return "the host broke off or sent no valid answer"
