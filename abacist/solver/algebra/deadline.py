"""A time limit that the arithmetic itself heeds, since a thread can't be interrupted from outside."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from abacist.cancellation import AMBIENT

_deadline = ContextVar("deadline", default=math.inf)


class OutOfTimeError(Exception):
    def __init__(self) -> None:
        super().__init__("the rules ran out of time")


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _deadline.set(time.monotonic() + seconds)
    try:
        check_time()
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if cancellation := AMBIENT.get():
        cancellation.check()
    if time.monotonic() > _deadline.get():
        raise OutOfTimeError
