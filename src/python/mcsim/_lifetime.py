"""Lets the interpreter exit while daemon threads simulate.

Python ends such a thread when it next takes the GIL, which aborts the process if that happens inside the
library. So calls into the library are counted, and the exit waits for them.
"""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_exiting = threading.Event()
_changed = threading.Condition()
_callers: list[int] = []


def stop_if_exiting() -> None:
    """End a background thread, silently, once the interpreter has begun to exit."""
    if _exiting.is_set() and threading.current_thread() is not threading.main_thread():
        raise SystemExit


@contextmanager
def library_call() -> Iterator[None]:
    """Surround all calls that release the GIL."""
    with _changed:
        stop_if_exiting()
        _callers.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _callers.remove(threading.get_ident())
            _changed.notify_all()


@atexit.register
def wait_for_calls() -> None:
    """Stop the runs of background threads, and wait until they have left the library."""
    with _changed:
        _exiting.set()
        _changed.wait_for(lambda: not _callers)


os.register_at_fork(after_in_child=_callers.clear)
