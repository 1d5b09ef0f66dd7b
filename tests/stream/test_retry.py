import asyncio

import pytest

from newsieve.schemas.errors import SettingsError, UnavailableError
from newsieve.stream.retry import until_available


def failing_with(*errors):
    remaining = list(errors)

    async def attempt():
        if remaining:
            raise remaining.pop(0)
        return "done"

    return attempt


async def test_an_outage_and_a_library_s_own_cancellation_are_waited_out(caplog):
    errors = UnavailableError("down"), asyncio.CancelledError(), UnavailableError("down")
    assert await until_available(failing_with(*errors)) == "done"
    assert caplog.messages == ["Waiting: down"]


async def test_what_waiting_cannot_cure_is_raised():
    with pytest.raises(SettingsError):
        await until_available(failing_with(SettingsError("a wrong password")))


async def test_the_wait_can_be_cancelled():
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(until_available(asyncio.Future), 0.01)
