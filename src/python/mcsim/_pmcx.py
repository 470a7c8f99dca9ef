"""pmcx's `run` and `mcxlab`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._cfg import Cfg, check_keys, execution_of, given_keys, has_objects, request_of, wants_result
from ._detected import COLUMN_LETTERS, SomePhotons, detphoton
from ._devices import gpuinfo
from ._job import advance, warn
from ._lifetime import library_call
from ._result import Result

_VOLUMES = ("flux", "flux_error", "dref")
_ADJOINT_MAPS = ("jmua", "jd", "jmus", "jmusp")
_LAUNCH_WEIGHT = 1 << COLUMN_LETTERS.index("w")


def version() -> str:
    """Give the version of mcsim."""
    return _core.VERSION


def _in_pmcx_shape(volume: NDArray[np.float32]) -> NDArray[np.float32]:
    """View [pattern, x, y, z, gate, detector, source, part] with the axes that pmcx joins or leaves out."""
    patterns, nx, ny, nz, gates, detectors, sources, parts = volume.shape
    later = (detectors, sources * parts) if sources * parts > 1 else (detectors,) if detectors > 1 else ()
    return volume.reshape((patterns * nx, ny, nz, gates, *later), order="F")


def _error_of(flux: NDArray[np.float32], arrays: dict[str, _core.Array]) -> NDArray[np.float32]:
    """Give the standard error of a quantity that is proportional to the fluence in each voxel."""
    fluence, error = (np.asarray(arrays[path]).T for path in ("fluence", "fluence_error"))
    relative = np.divide(error, fluence, out=np.zeros_like(error), where=fluence != 0)
    if len(flux) > 1:
        relative = np.moveaxis(relative, -1, 0)
    return np.asfortranarray(np.abs(flux * relative.reshape(flux.shape, order="F")))


def _stat_of(summary: dict[str, Any], output: _core.McxOutput) -> dict[str, Any]:
    entered = float(summary["entered_weight"])
    return {
        "runtime": round(summary["seconds"]["transport"] * 1000),
        "nphoton": summary["photons"],
        "energytot": entered,
        "energyabs": entered * summary["absorbed_of_entered"],
        "normalizer": output.normalizer,
        "unitinmm": output.voxel_mm,
        "workload": [float(device["photons"]) for device in summary["devices"]],
    }


def _collect(job: _core.Job, output: _core.McxOutput, cfg: Cfg) -> dict[str, Any]:
    held = job.result(with_arrays=bool(cfg.get("issaveerror")) or wants_result(cfg))
    summary = held.summary
    result: dict[str, Any] = {name: np.asarray(array).T for name, array in output.arrays.items()}
    if "fluence_error" in (arrays := held.arrays) and "flux" in result:
        result["flux_error"] = _error_of(result["flux"], arrays)
    for name in result.keys() & {"flux", "dref", *_ADJOINT_MAPS} if output.is_complex else ():
        real, imaginary = result[name][..., :1], result[name][..., 1:]
        result[name] = np.asfortranarray(real if name == "dref" else real + 1j * imaginary)
    result |= {name: result[name][..., 0] for name in _ADJOINT_MAPS if name in result}
    if wants_result(cfg):
        result["result"] = Result(held)
    result |= {name: _in_pmcx_shape(result[name]) for name in _VOLUMES if name in result}
    if "polprop" in cfg:
        result["prop"] = np.array(summary["properties"], np.float32).T
    if cfg.get("dumpmask"):
        result["vol"] = np.asfortranarray(job.mask())
    further = {key: summary[key] for key in ("energy", "energy_error", "detectors")}
    return {**result, "stat": _stat_of(summary, output), **further, "summary": summary}


def _run(cfg: Cfg) -> tuple[dict[str, Any], _core.McxOutput]:
    warn(check_keys(cfg), depth=2)
    with library_call():
        job = _core.Job(request_of(cfg))
        early = job.warnings()
        warn(early, depth=2)
        advance(job, execution_of(cfg))
        output = job.mcx_output()
        result = _collect(job, output, cfg)
    warn(result["summary"]["warnings"][len(early) :], depth=2)
    return result, output


def run(cfg: Cfg | None = None, /, **keys: Any) -> dict[str, Any]:
    """Run a simulation that is given in pmcx's keys, as a dict, as keywords or as both.

    Returns:
        pmcx's keys, with arrays in Fortran order: `flux` [x, y, z, gate], `stat`, and where they were asked
        for `dref`, `detp` [column, photon], `seeds`, `traj` and `vol`. Further keys are `energy`,
        `energy_error`, `detectors` and `summary`, and with `issaveerror=1` the standard error `flux_error`.
        With channels, wavelengths, a response, delays, a camera, probes or a power, `result` is a `Result`.
        With `polprop`, `prop` [property, medium] has the media that the spheres make.

    Raises:
        ValueError: for bad input, a misspelt key included.
        RuntimeError: for a failure while running.
    """
    given = given_keys({**(cfg or {}), **keys})
    result, output = _run(given)
    if "detp" in result and given.get("minenergy") and not output.columns & _LAUNCH_WEIGHT:
        lack = "detp lacks the weight gained in roulette (minenergy), so weights from its paths are too low"
        warn([f"{lack}; add 'w' to savedetflag"], depth=1)
    if "detp" in result and "guide" in result["summary"] and given.get("srcnum", 1) > 1:
        lack = "with shared patterns w0 holds the pixel, so detp lacks the weights of guided photons"
        warn([f"{lack}; simulate() gives both"], depth=1)
    return result


def _with_launch_weights(cfg: Cfg) -> Cfg:
    """Ask for column W too; `cfg` itself comes back if it has that, or if W would not be a weight."""
    columns = cfg.get("savedetflag") or "dp"
    if cfg.get("srcnum", 1) != 1 or "polprop" in cfg:
        return cfg
    if isinstance(columns, str) and not columns.isdigit():
        return cfg if "w" in columns.lower() else {**cfg, "savedetflag": columns + "w"}
    return cfg if int(columns) & _LAUNCH_WEIGHT else {**cfg, "savedetflag": int(columns) | _LAUNCH_WEIGHT}


def _media_table(result: dict[str, Any], cfg: Cfg) -> NDArray[np.float64]:
    is_derived = "polprop" in cfg or has_objects(cfg["prop"])
    return np.array(result["summary"]["properties"] if is_derived else cfg["prop"], float)


def _named_fields(
    result: dict[str, Any], output: _core.McxOutput, cfg: Cfg, patterns: int, is_w_extra: bool
) -> dict[str, Any]:
    table = result["detp"]
    letters = "".join(letter for bit, letter in enumerate(COLUMN_LETTERS) if output.columns >> bit & 1)
    fields = detphoton(table, output.media, letters, srcnum=patterns)
    if is_w_extra:
        table = np.asfortranarray(table[:-1])
        if (fields["w0"] == 1).all():
            del fields["w0"]
    fields |= {"prop": _media_table(result, cfg), "unitinmm": output.voxel_mm, "data": table}
    summary = result["summary"]
    return SomePhotons(fields, summary["detectors"]) if summary["records"] < summary["detected"] else fields


def _split_trajectories(table: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    table = table[:, np.argsort(table[0].view(np.uint32), kind="stable")]
    numbers = table[0].view(np.uint32).copy()
    table[0] = numbers
    stokes = {"iquv": table[6:].T} if len(table) > 6 else {}
    return {"pos": table[1:4].T, "id": numbers, "data": table, **stokes}


def mcxlab(cfg: Cfg | str, _backend: str = "opencl", /) -> Any:
    """Run as `run` does, and arrange the result as MATLAB's mcxlab does.

    `detp` becomes a dict of named fields (see `detphoton`) with `prop`, `unitinmm` and the table as `data`.
    It has `w0` whenever a launch weight is not 1, as after roulette, since no weight is right without it.
    `traj` becomes a dict of `pos`, `id` and `data`. Shared patterns move to the last axis of the volumes.
    In place of `cfg`, "gpuinfo" and "version" call those functions.
    """
    if isinstance(cfg, str):
        if cfg not in ("gpuinfo", "version"):
            raise ValueError(f"mcxlab takes a cfg, 'gpuinfo' or 'version', but was given {cfg!r}")
        return gpuinfo() if cfg == "gpuinfo" else version()
    cfg = given_keys(cfg)
    weighed = _with_launch_weights(cfg)
    result, output = _run(weighed)
    patterns = np.asarray(output.arrays["flux"]).shape[-1] if "flux" in result else int(cfg.get("srcnum", 1))
    for name in (name for name in _VOLUMES if name in result and patterns > 1):
        apart = result[name].reshape((patterns, -1, *result[name].shape[1:]), order="F")
        result[name] = np.moveaxis(apart, 0, -1)
    if "detp" in result:
        is_w_extra = weighed is not cfg and "guide" not in result["summary"]  # guiding forces it on
        result["detp"] = _named_fields(result, output, cfg, patterns, is_w_extra)
    if "traj" in result:
        result["traj"] = _split_trajectories(result["traj"])
    return result
