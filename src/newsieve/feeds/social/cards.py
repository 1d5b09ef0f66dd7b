"""The preview of a link that a post shares."""

import re
from dataclasses import replace

from newsieve.feeds.events import Post

_LINK = re.compile(r"https?://|www\.|[\w.-]+\.[a-z]{2,}/")


def with_card(post: Post, title: str, description: str, image: str) -> Post:
    """The card is the post's body; under a post that is only a link, its title is the text."""
    image = post.image or image
    if title and all(_LINK.match(word[:300]) for word in post.text.split()):
        return replace(post, text=title, body=description, image=image)
    return replace(post, body=f"{title}\n{description}", image=image)
