import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.feeds.markup import first_picture, html_to_text, plain_text, web_link


def test_blocks_part_words_and_inline_tags_do_not():
    markup = '<p>Un<b>believ</b>able</p><p title="a > b">news<br>today&#8217;s &amp; more</p>'
    assert html_to_text(markup) == "Unbelievable news today’s & more"


def test_plain_text_that_is_labelled_html_is_kept():
    assert html_to_text("a<b holds &amp; more") == "a<b holds & more"


def test_scripts_styles_and_comments_are_not_text():
    assert html_to_text("<style>p{}</style>a<!-- <p>b --> <SCRIPT>c<d</SCRIPT>e") == "a e"


@pytest.mark.parametrize("text", ["a <b and c> d", "Why <video> matters", "AT&T?x=1&copy=2"])
def test_text_that_only_resembles_html_is_kept(text):
    assert plain_text(text) == text


@pytest.mark.parametrize("piece", ["<div>", '<a x="', "<!--", "<script ", "<", "<img a", "9"])
def test_a_megabyte_of_hostile_markup_is_read_to_its_end(piece):
    markup = "<p>start</p>&#" + piece * (1_000_000 // len(piece))
    assert html_to_text(markup).startswith("start")
    assert first_picture(markup) == ""


def test_the_first_real_picture_is_found_past_pixels_and_emoji():
    markup = (
        '<img src="/t.gif" width="1" height="1"><img src="/emoji/1.png">'
        "<IMG src='data:image/gif;base64,AA' data-src='/1.jpg?a=1&amp;b=2'>"
    )
    assert first_picture(markup) == "/1.jpg?a=1&b=2"


@pytest.mark.parametrize("link", ["javascript:alert(1)", "file:///notes.jpg", "http://[bad"])
def test_only_web_links_pass(link):
    assert web_link(link, base="https://paper.example/") == ""


@given(st.text())
def test_escaped_text_comes_back_as_it_was(text):
    assert html_to_text(f"<p>{html.escape(text)}</p>") == " ".join(text.split())
