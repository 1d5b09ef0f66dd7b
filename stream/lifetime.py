"""How long things run: background jobs for a block, and a command until it is told to stop."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from threading import Thread, Timer
from typing import Any, TypeVar

import uvloop

logger = logging.getLogger(__name__)

T = TypeVar("T")


@asynccontextmanager
async def alongside(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Run the jobs until the block ends. If one fails, the block ends with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            yield
            for task in tasks:
                task.cancel()
    except BaseExceptionGroup as failures:
        first = first_cause(failures)
        raise first from first.__cause__


def first_cause(error: BaseException) -> BaseException:
    """Callers handle errors by type, which an exception group would hide."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def in_daemon_thread(call: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but a call that is stuck does not keep the process from ending."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def run_until_stopped(job: Coroutine[Any, Any, object], deadline_s: float = 10) -> None:
    """SIGTERM or Ctrl-C cancels the job. If it has not ended by the deadline, the process exits."""

    def give_up() -> None:
        logger.error("Could not stop in good order within %g s.", deadline_s)
        os._exit(2)

    # A thread, since it must fire also when the loop or the interpreter's exit is stuck.
    deadline = Timer(deadline_s, give_up)
    deadline.daemon = True

    async def supervised() -> None:
        task = asyncio.ensure_future(job)

        def stop() -> None:
            if not deadline.is_alive():
                deadline.start()
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        with suppress(asyncio.CancelledError):
            await task

    uvloop.run(supervised())
