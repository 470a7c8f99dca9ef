"""One line of progress, on a terminal or in a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

Watcher = Callable[[int, int], object]
Progress = bool | Watcher | None

_SECONDS_BETWEEN_LINES = 0.25
_BAR_WIDTH = 24
_LINE_WIDTH = 72


class _Line:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._first_photon = self._last_shown = time.monotonic()
        self._drawn = False

    def show(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 0:
            self._first_photon = now
        if now - self._last_shown < _SECONDS_BETWEEN_LINES:
            return
        share = min(done / total, 1)
        seconds = now - self._first_photon
        pace = (
            f"{done / seconds / 1000:.1f} photon/ms  {seconds * (1 / share - 1):.0f} s left"
            if done
            else "starting"
        )
        self._write(f"[{'#' * int(share * _BAR_WIDTH):-<{_BAR_WIDTH}}] {share:.0%}  {pace}")
        self._last_shown, self._drawn = now, True

    def erase(self) -> None:
        if self._drawn:
            self._write("", end="\r")

    def _write(self, text: str, end: str = "") -> None:
        # Notebooks know the carriage return, but no escape code that erases.
        print(f"\r{text:<{_LINE_WIDTH}}", end=end, file=self._stream, flush=True)


@contextmanager
def watching(progress: Progress) -> Iterator[Watcher]:
    """Give the function that is told the photons done and wanted."""
    if callable(progress):
        yield progress
        return
    in_notebook = "ipykernel" in sys.modules
    stream = sys.stdout if in_notebook else sys.stderr  # a notebook paints stderr as an error
    if progress is None:
        progress = in_notebook or (stream is not None and stream.isatty())
    line = _Line(stream)
    try:
        yield line.show if progress else lambda _done, _total: None
    finally:
        line.erase()
