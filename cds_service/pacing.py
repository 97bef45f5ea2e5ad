"""Marks the places where long work on one chart can wait for a worker's other calls.

fhir/large.py sets `pause` in a large chart's thread. Anywhere else these do nothing. They are kept
apart from it so that scoring can use them, and still know no clock.
"""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

BATCH = 32
LONG = 100
"""Items. To read fewer takes too little time for a pause to matter."""

T = TypeVar("T")

pause = ContextVar[Callable[[], None] | None]("pause", default=None)
"""It returns at once, unless it is the turn of other calls."""


def give_way() -> None:
    """Call it between the steps of long work."""
    if pause_if_due := pause.get():
        pause_if_due()


def paced(many: Iterable[T]) -> Iterable[T]:
    """The same items, giving way before each batch. For slow items, call `give_way` instead."""
    pause_if_due = pause.get()
    return chain.from_iterable(_batches(iter(many), pause_if_due)) if pause_if_due else many


def _batches(many: Iterator[T], pause_if_due: Callable[[], None]) -> Iterator[Iterable[T]]:
    """To look at the clock before every item would slow a large chart by a tenth."""
    for first in many:
        pause_if_due()
        yield (first,)
        yield islice(many, BATCH - 1)


def paced_if_long(many: list[T]) -> list[T]:
    """For a list that many loops will read: each of them then gives way."""
    return many if len(many) < LONG else _PacedList(many)


class _PacedList(list[T]):
    def __iter__(self) -> Iterator[T]:
        return iter(paced(super().__iter__()))
