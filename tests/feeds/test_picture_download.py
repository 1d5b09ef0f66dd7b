"""Every name and link here leads to a loopback server that the test itself started."""

import asyncio
import socket
from ipaddress import ip_network

import pytest
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiohttp.test_utils import TestServer

from newsieve.features.picture import picture_bytes
from newsieve.feeds import picture_download
from newsieve.feeds.address_guard import may_connect
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.feeds.picture_download import PictureDownloader, with_pictures
from newsieve.schemas import Item
from support.picture_samples import encoded, scene

JPEG = encoded(scene(0, 32, 32))
LOOPBACK = (ip_network("127.0.0.1"),)
ALLOWING = DownloadSettings(timeout_s=60, allowed_networks=LOOPBACK)


class ToLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        place = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [place | {"family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


class Host:
    def __init__(self, address):
        self.paths = []
        self.crowd = asyncio.Barrier(20)
        app = web.Application()
        app.router.add_get("/{kind}", self.answer)
        self.server = TestServer(app, host=address)

    def link(self, path, name=None):
        return f"http://{name or self.server.host}:{self.server.port}/{path}"

    async def answer(self, request):
        self.paths.append(request.path)
        match request.match_info["kind"]:
            case "redirect":
                raise web.HTTPFound(request.query.get("to", "/redirect"))
            case "missing":
                raise web.HTTPNotFound
            case "page":
                return web.Response(text="<html>")
            case "crowd":
                await self.crowd.wait()
            case "stalled":
                await asyncio.Event().wait()
            case "endless":
                response = web.StreamResponse()
                await response.prepare(request)
                while True:
                    await response.write(JPEG * 1000)
        return web.Response(body=JPEG)


@pytest.fixture
async def host():
    host = Host("127.0.0.1")
    async with host.server:
        yield host


async def attach(downloader, links):
    items = [Item(id=row, text="a headline", image=link) for row, link in enumerate(links)]
    attached = [item async for part in downloader.attach(items) for item in part]
    assert [(item.id, item.text) for item in attached] == [(item.id, item.text) for item in items]
    return attached


async def fetch(links, settings=ALLOWING):
    async with PictureDownloader(settings, ToLoopback()) as downloader:
        return await attach(downloader, links)


async def test_an_allowed_host_gives_its_picture_by_address_name_or_redirect(host):
    links = [host.link("a"), host.link("a", "pictures.test"), host.link("redirect?to=/a")]
    assert [picture_bytes(item.image) for item in await fetch(links)] == [JPEG] * 3


@pytest.mark.parametrize("name", ["127.0.0.1", "pictures.test", "[::ffff:127.0.0.1]"])
async def test_loopback_is_refused_by_default_however_it_is_named(host, name):
    (item,) = await fetch([host.link("a", name)], DownloadSettings(timeout_s=60))
    assert "private or loopback" in item.image_skipped
    assert host.paths == []


async def test_a_redirect_cannot_leave_the_allowed_network(host):
    inner = Host("127.0.0.2")
    async with inner.server:
        (item,) = await fetch([host.link(f"redirect?to={inner.link('a')}")])
    assert "private or loopback" in item.image_skipped
    assert (host.paths, inner.paths) == (["/redirect"], [])


def test_only_public_addresses_pass_the_rule():
    """The rule is a pure function: nothing is dialled."""
    private = "10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 0x7f.1"
    private += " :: ::1 fe80::1 fd00::1 fec0::1 ::a00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert [address for address in private.split() if may_connect(address, LOOPBACK)] == []
    assert all(may_connect(each, ()) for each in ("11.0.0.1", "2a00::1", "64:ff9b::b00:1"))


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("missing", "404"),
        ("page", "not a JPEG"),
        ("endless", "20 MB"),
        ("redirect", "too many redirects"),
        ("redirect?to=file:///nowhere", "not a valid http(s) link"),
    ],
)
async def test_a_bad_answer_costs_only_that_picture(host, path, reason):
    bad, good = await fetch([host.link(path), host.link("a")])
    assert bad.image is None
    assert reason in bad.image_skipped
    assert picture_bytes(good.image) == JPEG


@pytest.mark.parametrize("link", ["http://", "http://[", "http://pictures.test:99999/"])
async def test_a_malformed_link_is_named_as_such(link):
    (item,) = await fetch([link])
    assert "not a valid" in item.image_skipped


async def test_downloads_run_together_and_a_link_is_fetched_once(host):
    links = [host.link(f"crowd?{number}") for number in range(host.crowd.parties)]
    async with PictureDownloader(ALLOWING, ToLoopback()) as downloader:
        items = await attach(downloader, links * 2) + await attach(downloader, links)
    assert all(item.image.startswith("data:") for item in items)
    assert len(host.paths) == len(links)


async def test_a_slow_host_costs_one_timeout_and_is_then_left_alone(host):
    settings = DownloadSettings(timeout_s=0.3, allowed_networks=LOOPBACK)
    items = await fetch([host.link(f"stalled?{number}") for number in range(200)], settings)
    waited_for = [item for item in items if "took over 0.3 s" in item.image_skipped]
    assert waited_for == items[: picture_download.CONCURRENT_DOWNLOADS]
    assert all("too slow" in item.image_skipped for item in items[len(waited_for) :])
    assert len(host.paths) <= len(waited_for)


async def test_the_pictures_of_a_part_have_a_limit_together(host, monkeypatch):
    monkeypatch.setattr(picture_download, "PART_BYTES", 3 * len(JPEG))
    items = await fetch([host.link(f"a?{number}") for number in range(5)])
    assert sum(item.image is not None for item in items) == 3


async def test_a_caller_without_an_event_loop_gets_every_item_in_order(host):
    batches = [
        [Item(id="a", image=host.link("a")), Item(id="b", text="x")],
        [Item(id="c", text="y")],
    ]
    parts = await asyncio.to_thread(lambda: list(with_pictures(batches, ALLOWING)))
    assert [[item.id for item in part] for part in parts] == [["a", "b"], ["c"]]
    assert picture_bytes(parts[0][0].image) == JPEG
