from datetime import UTC, datetime

import pytest

from newsieve.feeds import syndication
from newsieve.schemas.errors import InputError
from support.feed_samples import rss, rss_of

RSS_2 = rss(
    "<title>Fees &amp;amp; fares</title><link>/ferry</link>"
    "<description><![CDATA[<p>From <b>May</b>.</p><img src='1.jpg'>]]></description>"
    "<pubDate>Sun, 01 Mar 2026 04:30:00 EST</pubDate>"
)
ATOM = """
<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">Fees &amp;amp; fares</title>
<link href="https://paper.example/ferry"/><updated>2026-03-01T10:30:00+01:00</updated>
<link rel="enclosure" type="image/jpeg" href="https://paper.example/1.jpg"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">From May.</div></content>
</entry></feed>"""
RSS_1 = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"><item>
<title>Fees & fares</title><link>https://paper.example/ferry</link>
<dc:date>2026-03-01T09:30:00Z</dc:date>
<description>From May.&lt;img src="/1.jpg"&gt;</description></item></rdf:RDF>"""


@pytest.mark.parametrize("feed", [RSS_2, ATOM, RSS_1], ids=["rss2", "atom", "broken-rss1"])
def test_each_dialect_gives_clean_text_link_date_and_picture(read, feed):
    [item] = read(feed, "misnamed.json").items
    assert (item.text, item.body) == ("Fees & fares", "From May.")
    assert (item.url, item.source) == ("https://paper.example/ferry", "paper.example")
    assert item.published == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    assert item.image == "https://paper.example/1.jpg"


@pytest.mark.parametrize("encoding", ["iso-8859-9", "utf-16"])
def test_a_feed_declares_its_own_encoding(read, encoding):
    feed = rss("<title>Şehir</title>", prolog=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read(feed.encode(encoding)).texts == ["Şehir"]


def test_the_widest_picture_is_chosen_and_sound_is_not_one(read):
    entry = (
        '<title>Fees</title><enclosure url="https://a.example/1.mp3" type="audio/mpeg"/>'
        '<media:content width="140" url="https://a.example/s"/>'
        '<media:content width="460" url="https://a.example/l"/>'
    )
    assert read(rss(entry)).items[0].image == "https://a.example/l"


@pytest.mark.parametrize(
    "picture", ["<image><![CDATA[{}]]></image>", "<image><url>{}</url></image>"]
)
def test_a_picture_in_an_element_of_the_feeds_own_making_is_found(read, picture):
    entry = "<title>Fees</title>" + picture.format("https://a.example/1")
    assert read(rss(entry)).items[0].image == "https://a.example/1"


def test_a_caption_does_not_replace_the_headline(read):
    caption = '<media:content url="https://a.example/1.jpg"><media:title>A boat</media:title>'
    entries = (
        f"<title>Fees</title>{caption}</media:content>",
        f"{caption}</media:content><title>Fees</title>",
    )
    assert read(rss(*entries)).texts == ["Fees", "Fees"]


def test_a_link_in_a_feed_is_never_a_local_file(read, tmp_path):
    (tmp_path / "1.png").write_bytes(b"\x89PNG")
    link = f"file://{tmp_path}/1.png"
    feed = rss(f'<title>Fees</title><link>{link}</link><media:thumbnail url="{link}"/>')
    [item] = read(feed, pictures=True).items
    assert item.image is item.url is None


def test_a_document_that_is_only_a_path_opens_no_file(tmp_path):
    (tmp_path / "feed").write_text(rss_of("Fees"))
    with pytest.raises(InputError, match="not an RSS or Atom feed"):
        list(syndication.read_syndication(bytes(tmp_path / "feed")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("value", ['SYSTEM "file://{}"', '"aaaaaaaaaa"'])
def test_entities_are_refused(read, tmp_path, value, encoding):
    (tmp_path / "secret").write_text("secret")
    prolog = f"<!DOCTYPE rss [<!ENTITY a {value.format(tmp_path / 'secret')}>]>"
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
    result = read(rss("<title>&a;</title>", prolog=declaration + prolog).encode(encoding))
    assert result.items == []
    assert "declares entities" in result.rejected[0]


def test_an_aggregators_outlet_moves_from_the_headline_to_the_source(read):
    entry = '<title>Fees rise - The Wag</title><source url="https://wag.example">The Wag</source>'
    [item] = read(rss(entry)).items
    assert (item.text, item.source) == ("Fees rise", "wag.example")


def test_entries_numbered_alike_in_two_feeds_get_different_ids(read):
    feed = rss('<title>Fees</title><guid isPermaLink="false">1</guid>')
    assert read(feed).items[0].id != read(feed.replace("paper.", "other.")).items[0].id


def test_an_entry_with_no_title_or_an_odd_date_is_kept(read):
    [item] = read(rss("<description>Fees rise</description><pubDate>soon</pubDate>")).items
    assert (item.text, item.body, item.published) == ("Fees rise", None, None)


def test_a_feed_cut_short_gives_its_whole_entries_and_an_error(read):
    feed = rss_of("Fees", "Ferry")
    result = read(feed[: feed.index("rry")])
    assert result.texts == ["Fees"]
    assert "cut short" in result.rejected[0]


def test_a_web_page_or_an_oversized_feed_is_refused(read, monkeypatch):
    assert "not an RSS or Atom feed" in read("<!DOCTYPE html><html></html>").rejected[0]
    monkeypatch.setattr(syndication, "FEED_BYTES", 100)
    assert "over the limit" in read(rss_of("Fees")).rejected[0]
