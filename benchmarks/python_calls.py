"""What a warm `mcsim.run` on cube60 adds to its transport time, and whether memory stays flat.

PYTHONPATH=build/python python3 benchmarks/python_calls.py --photons 1e7
"""

import argparse
import os
import statistics
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import mcsim
from mcsim import _core, _pmcx

WARM_UP_CALLS = 5
# The functions that a call goes through, in order.
PHASES = {
    "translate cfg": (_pmcx, "request_of"),
    "load the scene": (_core.Job, "__init__"),
    "engine": (_core.Job, "advance"),
    "flux and detp": (_core.Job, "mcx_output"),
    "summary and errors": (_pmcx, "_collect"),
}


def cube60(photons: float) -> dict[str, Any]:
    return {
        "nphoton": photons,
        "vol": np.ones((60, 60, 60), np.uint8),
        "prop": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]],
        "srcpos": [29, 29, 0],
        "srcdir": [0, 0, 1],
        "detpos": [[29, 19, 0, 1], [29, 39, 0, 1], [19, 29, 0, 1], [39, 29, 0, 1]],
        "issrcfrom0": 1,
        "isreflect": 0,
        "tstart": 0,
        "tend": 5e-9,
        "tstep": 5e-9,
    }


@contextmanager
def timing_phases() -> Iterator[dict[str, float]]:
    """Give a dict that gets the seconds of each phase."""
    seconds: dict[str, float] = {}

    def timed(phase: str, function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start = time.perf_counter()
            result = function(*arguments)
            seconds[phase] = time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for phase, (owner, name) in PHASES.items():
            patches.enter_context(mock.patch.object(owner, name, timed(phase, getattr(owner, name))))
        yield seconds


def time_one_call(cfg: dict[str, Any]) -> dict[str, float]:
    with timing_phases() as phases:
        start = time.perf_counter()
        reported = mcsim.run(cfg)["summary"]["seconds"]
        whole = time.perf_counter() - start
    engine = phases.pop("engine")
    return {
        "transport": reported["transport"],
        "added": whole - reported["transport"],
        **{f"  {phase}": seconds for phase, seconds in phases.items()},
        "  set up the devices": engine - reported["transport"] - reported["merge"],
        "  read back and merge": reported["merge"],
        "  the rest": whole - engine - sum(phases.values()),
    }


def report_times(title: str, cfg: dict[str, Any], calls: int) -> None:
    samples = defaultdict(list)
    for _ in range(WARM_UP_CALLS + calls):
        for name, seconds in time_one_call(cfg).items():
            samples[name].append(seconds)
    print(f"{title}: median of {calls} warm calls of {cfg['nphoton']:.0e} photons")
    for name, values in samples.items():
        print(f"  {name:<24}{statistics.median(values[WARM_UP_CALLS:]) * 1000:8.2f} ms")


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def report_memory(cfg: dict[str, Any], calls: int) -> None:
    print(f"resident memory over {calls} calls of {cfg['nphoton']:.0e} photons")
    for call in range(1, calls + 1):
        mcsim.run(cfg, seed=call)
        if call % max(calls // 10, 1) == 0:
            print(f"  after {call:<6}{resident_mb():8.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photons", type=float, default=1e7, help="in each timed call")
    parser.add_argument("--calls", type=int, default=30, help="timed calls")
    parser.add_argument("--memory-photons", type=float, default=1e3)
    parser.add_argument("--memory-calls", type=int, default=1000)
    options = parser.parse_args()
    warnings.simplefilter("ignore", mcsim.SimulationWarning)
    print(", ".join(device["name"] for device in mcsim.gpuinfo()))
    cfg = cube60(options.photons)
    report_times("four detectors", cfg, options.calls)
    report_times("no detectors", cfg | {"issavedet": 0}, options.calls)
    report_times("four detectors, and flux_error", cfg | {"issaveerror": 1}, options.calls)
    report_memory(cube60(options.memory_photons), options.memory_calls)


if __name__ == "__main__":
    main()
