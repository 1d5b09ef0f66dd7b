"""Batches spread over the cores, in order."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from threading import Event, Thread
from typing import TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may run on, which in a container can be few of the host's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(work: Callable[[Given], Result], source: Iterable[Given]) -> Iterator[Result]:
    """Like `map`, on a thread per core, reading only a little ahead.

    The source has a thread of its own, so a result is not held back while it waits for input.
    """
    cores = usable_cores()
    pending: Queue[Future[Result] | None] = Queue(cores)
    abandoned = Event()

    def feed(pool: ThreadPoolExecutor) -> None:
        try:
            for given in source:
                if abandoned.is_set():
                    return
                pending.put(pool.submit(work, given))
            pending.put(None)
        except BaseException as error:
            failure: Future[Result] = Future()
            failure.set_exception(error)
            pending.put(failure)

    with ThreadPoolExecutor(cores) as pool:
        Thread(target=feed, args=(pool,), daemon=True).start()
        try:
            while future := pending.get():
                yield future.result()
        finally:
            abandoned.set()
            while not pending.empty():
                pending.get()
