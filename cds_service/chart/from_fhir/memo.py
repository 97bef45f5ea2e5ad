"""A cache for one chart, in which the same few codes and times recur thousands of times."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Answer = TypeVar("Answer")


class Memo(dict[Key, Answer]):
    """`memo[key]` is `work_out(key)`, which is called once for each key.

    `functools.cache` does the same, but making one takes as long as reading five Observations.
    """

    __slots__ = ("_work_out",)

    def __init__(self, work_out: Callable[[Key], Answer]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Answer:
        answer = self[key] = self._work_out(key)
        return answer
