"""Spread work that holds Python's lock over several cores."""

import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 8
# Fewer files than this are done before another process would have started.
_BLOCK = 50


@contextmanager
def on_all_cores(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    *,
    is_busy: bool = False,
) -> Iterator[Iterator[Result]]:
    """Gives the results in no particular order. What `work` changes may be lost with its process.

    Other processes start at once. This one does its share as it iterates, or none if it `is_busy`.
    """
    # A fork is safe only on Linux, and only while no other thread can hold a lock.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    cores = len(os.sched_getaffinity(0)) if can_fork else 1
    count = max(1, min(cores, _MOST_PROCESSES, len(items) // _BLOCK))
    # Neighbours stay together, since they share their directory's rules and git's deltas.
    shares = [
        [item for at, item in enumerate(items) if at // _BLOCK % count == n] for n in range(count)
    ]
    own = [] if is_busy and count > 1 else shares.pop()
    children: list[tuple[int, Sequence[Item], IO[bytes]]] = []

    def results() -> Iterator[Result]:
        yield from work(own)
        while children:
            process, share, output = children[0]
            has_failed = os.waitpid(process, 0)[1]
            del children[0]
            output.seek(0)
            yield from work(share) if has_failed else pickle.load(output)

    with ExitStack() as stack:
        try:
            for share in shares:
                output = stack.enter_context(tempfile.TemporaryFile())
                children.append((_forked(work, share, output), share, output))
            yield results()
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
        # Whoever reads the parent's output must not wait for this process too.
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        pickle.dump(list(work(share)), output)
        output.flush()
        code = 0
    finally:
        os._exit(code)
