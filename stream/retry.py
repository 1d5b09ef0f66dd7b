"""Waits out a passing fault, for as long as it takes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar

from newsieve.schemas.errors import UnavailableError

logger = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_PAUSE_S = 0.1
_LONGEST_PAUSE_S = 2.0
_REMINDER_S = 30.0


async def until_available(attempt: Callable[[], Awaitable[T]]) -> T:
    pause_s = _FIRST_PAUSE_S
    remind_at = 0.0
    while True:
        try:
            return await attempt()
        except UnavailableError as error:
            if monotonic() >= remind_at:
                logger.warning("Waiting: %s", error)
                remind_at = monotonic() + _REMINDER_S
        except asyncio.CancelledError:
            # A library may cancel a future of its own. Passed on, that would end us in silence.
            task = asyncio.current_task()
            if task is None or task.cancelling():
                raise
        await asyncio.sleep(pause_s)
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
