"""Spreads a long stream of work over the cores, in order and with little of it in memory."""

import atexit
import gc
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from signal import SIG_IGN, SIGINT, signal
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

FIRST_IN_THIS_PROCESS = 4
"""This many items take less time than starting a worker does."""
MOST_WORKERS = 8
COLLECT_AFTER = 200_000
"""New objects between garbage collections. At Python's 700, those take a third of the time."""


def spread(work: Callable[[T], R], items: Iterable[T], many: bool) -> Generator[R, None, None]:
    """Works as `map` does. With `many`, the workers start while the first item is being made."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count, items = min(cores or 1, MOST_WORKERS), iter(items)
    with _collecting_seldom(), ProcessPoolExecutor(count, get_context("spawn"), _prepare) as pool:
        if count == 1:
            yield from map(work, items)
        elif many:
            for _ in range(count):
                pool.submit(callable, work)  # To receive the work, a worker loads all it needs.
        else:
            yield from map(work, islice(items, FIRST_IN_THIS_PROCESS))
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _prepare() -> None:
    signal(SIGINT, SIG_IGN)  # Ctrl-C is for the main process to answer.
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # The command waits for it to end, so skip the last collection.


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)
    try:
        yield
    finally:
        gc.set_threshold(*before)
