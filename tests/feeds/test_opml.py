import pytest

from newsieve.feeds.opml import feed_urls
from newsieve.schemas.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        '<opml><body><outline text="News"><outline xmlUrl="https://a.example/?x=1&amp;y=2"/>'
        '</outline><outline xmlurl="feed://b.example/"/></body></opml>',
        "# News\nhttps://a.example/?x=1&y=2\n\nhttps://b.example/\n",
    ],
)
def test_a_list_gives_every_feed(tmp_path, content):
    (tmp_path / "feeds").write_text(content)
    assert feed_urls(str(tmp_path / "feeds")) == [
        "https://a.example/?x=1&y=2",
        "https://b.example/",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', "not readable as OPML"),
        ('<opml><outline xmlUrl="file:///notes"/></opml>', "not an http"),
        ("<rss><channel/></rss>", "newsieve replay"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(tmp_path, content, cause):
    (tmp_path / "feeds").write_text(content)
    with pytest.raises(InputError, match=cause):
        feed_urls(str(tmp_path / "feeds"))
