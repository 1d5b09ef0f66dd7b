"""Batches that are full when items come fast, and prompt when they come slowly."""

from collections.abc import Callable, Iterable, Iterator
from threading import Condition, Thread
from typing import Generic, TypeVar

T = TypeVar("T")

_LINGER_SECONDS = 0.05
_BATCH_BYTES = 8_000_000


def in_batches(items: Iterable[T], size: int, weigh: Callable[[T], int]) -> Iterator[list[T]]:
    """`weigh` gives an item's bytes, roughly, so that a batch of pictures stays small.

    A thread does the reading, since a read from a pipe cannot be told to give up.
    """
    tray = _Tray(size, weigh)
    Thread(target=tray.fill, args=(items,), name="newsieve-reader", daemon=True).start()
    try:
        while batch := tray.take():
            yield batch
    finally:
        tray.close()
    if tray.error:
        raise tray.error


class _Tray(Generic[T]):
    """The one batch that is being filled."""

    def __init__(self, size: int, weigh: Callable[[T], int]) -> None:
        self._size = size
        self._weigh = weigh
        self._changed = Condition()
        self._items: list[T] = []
        self._bytes = 0
        self._closed = False
        self.error: Exception | None = None

    def fill(self, items: Iterable[T]) -> None:
        try:
            for item in items:
                with self._changed:
                    self._items.append(item)
                    self._bytes += self._weigh(item)
                    if len(self._items) == 1 or self._is_full():
                        self._changed.notify()
                        self._changed.wait_for(lambda: self._closed or not self._is_full())
                    if self._closed:
                        return
        except Exception as error:
            self.error = error
        finally:
            self.close()

    def take(self) -> list[T]:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._items)
            self._changed.wait_for(lambda: self._closed or self._is_full(), _LINGER_SECONDS)
            batch, self._items, self._bytes = self._items, [], 0
            self._changed.notify()
        return batch

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_full(self) -> bool:
        return len(self._items) >= self._size or self._bytes >= _BATCH_BYTES
