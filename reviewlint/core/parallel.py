"""Spread work that holds Python's lock over several cores."""

import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def on_all_cores(
    work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item], least_share: int
) -> Iterator[Result]:
    """In no particular order. Whatever `work` changes may be lost with its process."""
    # A fork is safe only on Linux, and only while no other thread can hold a lock.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    cores = len(os.sched_getaffinity(0)) if can_fork else 1
    shares = max(1, min(cores, _MOST_PROCESSES, len(items) // least_share))
    with ExitStack() as stack:
        children = []
        for share in (items[n::shares] for n in range(1, shares)):
            output = stack.enter_context(tempfile.TemporaryFile())
            children.append((_forked(work, share, output), share, output))
        try:
            yield from work(items[::shares])
            while children:
                process, share, output = children[0]
                has_failed = os.waitpid(process, 0)[1]
                del children[0]
                output.seek(0)
                yield from work(share) if has_failed else pickle.load(output)
        finally:
            for process, _, _ in children:
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def _forked(
    work: Callable[[Sequence[Item]], Iterable[Result]], share: Sequence[Item], output: IO[bytes]
) -> int:
    if process := os.fork():
        return process
    code = 1
    try:
        pickle.dump(list(work(share)), output)
        output.flush()
        code = 0
    finally:
        os._exit(code)
