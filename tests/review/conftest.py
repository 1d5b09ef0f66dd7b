from contextlib import asynccontextmanager

import aiohttp
import pytest

from support.review_client import ReviewClient


@pytest.fixture
def open_desk():
    """Starts a review server with a classifier of its own, and gives a client for it."""
    from newsieve.classifier import Classifier
    from newsieve.review.server import serving_review
    from newsieve.review.settings import ReviewSettings

    @asynccontextmanager
    async def opened(kafka, **settings):
        chosen = ReviewSettings(port=0, **settings)
        cookies = aiohttp.CookieJar(unsafe=True)  # or it keeps none for an IP address
        async with (
            serving_review(kafka, Classifier.load(), chosen) as url,
            aiohttp.ClientSession(url.partition("?")[0], cookie_jar=cookies) as http,
        ):
            yield ReviewClient(url, http)

    return opened
