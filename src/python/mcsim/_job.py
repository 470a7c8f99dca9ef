"""Takes a loaded job through its photons."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import _core
from ._devices import DeviceChoice, turn_on
from ._lifetime import stop_if_exiting
from ._progress import Progress, watching


class SimulationWarning(UserWarning):
    """What the command line prints as a warning."""


@dataclass(frozen=True)
class Execution:
    """Where a job runs and for how long; `simulate` describes the fields."""

    devices: DeviceChoice = None
    workload: Sequence[float] = ()
    split_cpu: int = 0
    time_limit: float | None = None
    progress: Progress = None

    def __post_init__(self) -> None:
        shares = list(self.workload)
        if shares and not (all(0 <= share < math.inf for share in shares) and any(shares)):
            raise ValueError(f"workload {shares}: give one share for each device, such as [70, 30]")
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit {self.time_limit}: give a number of seconds, such as 600")
        if self.split_cpu < 0:
            raise ValueError(f"split_cpu {self.split_cpu}: give a number of parts, such as 2")


def warn(messages: Iterable[str], depth: int) -> None:
    """Warn at the user's line, which is `depth` calls above the caller's."""
    for message in messages:
        warnings.warn(message, SimulationWarning, stacklevel=depth + 2)


def advance(job: _core.Job, execution: Execution) -> None:
    """Run the job's photons, without the GIL. Ctrl-C raises KeyboardInterrupt once the devices stop."""
    with turn_on(execution.devices, execution.split_cpu) as devices, watching(execution.progress) as show:

        def watch(done: int, total: int) -> None:
            stop_if_exiting()
            show(done, total)

        stop_if_exiting()
        job.advance(devices, list(execution.workload), execution.time_limit or 0, watch)
