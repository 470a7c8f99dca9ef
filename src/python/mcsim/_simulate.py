"""Runs an input in the JSON form."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from . import _core
from ._devices import DeviceChoice
from ._job import Execution, advance, warn
from ._lifetime import library_call
from ._progress import Progress
from ._request import set_flags, to_json
from ._result import Result

Input = Mapping[str, Any] | str | os.PathLike[str]


def _request_for(scene: Input, changes: Mapping[str, Any] | None) -> _core.Request:
    request = _core.Request()
    if isinstance(scene, Mapping):
        request.input = to_json(scene, request)
    elif scene in _core.BUILTIN_NAMES:
        request.bench = str(scene)
    elif scene in ("", "-"):
        raise ValueError("give a file, a dict or the name of a built-in case; standard input is not read")
    else:
        request.input = os.fspath(scene)
    if changes:
        request.overlays = [to_json(changes, request, "changes")]
    return request


def simulate(
    scene: Input,
    changes: Mapping[str, Any] | None = None,
    *,
    photons: float | None = None,
    seed: int | None = None,
    guide: bool | str | None = None,
    surfaces: Literal["voxels", "smooth"] | None = None,
    until_error: float | str | None = None,
    error_of: str = "",
    time_limit: float | None = None,
    devices: DeviceChoice = None,
    workload: Sequence[float] = (),
    split_cpu: int = 0,
    math: Literal["fast", "portable"] = "fast",
    output: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> Result:
    """Run one simulation. No file is written unless `output` names one.

    Args:
        scene: a file (JSON, .inp or a result), the name of a built-in case, or a dict with the keys of the
            JSON form. There a NumPy array may be the volume, as `"Shapes"`, indexed [x, y, z] or
            [x, y, z, component].
        changes: keys to change, as -j does: `{"Forward": {"Dt": 1e-10}}` or `{"Forward.Dt": 1e-10}`.
        photons: in place of `Session.Photons`.
        seed: in place of `Session.RNGSeed`.
        guide: steer the photons to a goal, as --guide does: True, or a goal such as "curves".
        surfaces: "smooth" for the true surfaces of shapes and labels, as --surfaces does.
        until_error: stop at this relative error, such as 0.01 or "1%"; the photons are then a ceiling. When
            guided, only the argument `photons` is.
        error_of: what that error is of, as --error-of takes it.
        time_limit: stop after this many seconds.
        devices: a number from `gpuinfo`, a list of them, or a mask such as "11". By default every GPU, or
            else the CPU.
        workload: a fixed share for each device; by default they follow the measured speed.
        split_cpu: replace the devices with this many parts of the CPU.
        math: "portable" gives the same bits on every kind of device.
        output: an HDF5 file to write as the command line does: with checkpoints, and on Ctrl-C with the
            work so far, for `mcsim resume`. A finished result of that name stays until this run is finished.
        progress: whether to show a progress line, by default on a terminal and in a notebook; or a
            function that is given the photons done and wanted, and may raise to stop the run.

    Raises:
        ValueError: for bad input, with the command line's message.
        RuntimeError: for a failure while running or writing.
    """
    if math not in ("fast", "portable"):
        raise ValueError(f"math {math!r}: give 'fast' or 'portable'")
    execution = Execution(devices, workload, split_cpu, time_limit, progress)
    request = _request_for(scene, changes)
    flags = {
        "Session.Photons": ("photons", photons),
        "Session.RNGSeed": ("seed", seed),
        "Session.Guide": ("guide", guide),
        "Domain.Surfaces": ("surfaces", surfaces),
    }
    set_flags(request, {place: flag for place, flag in flags.items() if flag[1] is not None})
    goal = "" if until_error is None else str(until_error)
    with library_call():
        job = _core.Job(request, goal, error_of, math == "portable", os.fspath(output or ""))
        del request  # it holds a copy of the volume
        early = job.warnings()
        warn(early, depth=1)
        try:
            advance(job, execution)
        except KeyboardInterrupt:
            if output:
                warn(job.save(), depth=1)
            raise
        of_files = job.save() if output else []
        result = Result(job.result(with_arrays=True))
    warn(result.summary["warnings"][len(early) :] + of_files, depth=1)
    return result
