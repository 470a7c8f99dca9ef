"""What follows from the records of detected photons, under pmcx's names and in its shapes.

`detp` is the dict that `mcxlab` or `detphoton` gives, or a result's `detected`. A `prop` other than the run's
own gives the result for other absorption, without a new run.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._job import warn

Photons = Mapping[str, Any]
Reals = NDArray[np.float64]

COLUMN_LETTERS = "dspmxvwi"
_FIELDS = ("detid", "nscat", "ppath", "mom", "p", "v", "w0", "s")
_SOURCE_STRIDE = 65_536
_LIGHT_MM_PER_S = 299_792_458_000.0
_PMCX_NAMES = {"detector": "detid", "scatterings": "nscat", "path": "ppath", "launch_weight": "w0"}
_DEFAULT_MOST_RECORDS = 1_000_000
_CUT_SHORT = (
    "only some of the detected photons have a record, so their sum would be too low; raise maxdetphoton, or "
    "take the signal from the result's detectors, which counts them all"
)


class SomePhotons(dict[str, Any]):
    """The fields of a run that kept only some of its records, with its `totals` over all detected photons."""

    def __init__(self, fields: Photons, totals: list[dict[str, Any]]) -> None:
        """Take `totals` from the summary's `detectors`."""
        super().__init__(fields)
        self.totals = totals


def detphoton(
    detp: NDArray[np.float32], medianum: int, savedetflag: str, issaveref: int = 0, srcnum: int = 1
) -> dict[str, Any]:
    """Split the table from `run` into `detid`, `srcid`, `nscat`, `ppath`, `mom`, `p`, `v`, `w0` and `s`.

    Each field has a row for each photon. `medianum` counts the media after row 0, and `savedetflag` has the
    letters of the columns. With shared patterns (`srcnum` > 1), `w0` is the index of the pattern's pixel.
    `issaveref` has no effect on the table.
    """
    widths = zip(COLUMN_LETTERS, _FIELDS, (1, medianum, medianum, medianum, 3, 3, 1, 4), strict=True)
    chosen = {name: width for letter, name, width in widths if letter in savedetflag.lower() and width > 0}
    if sum(chosen.values()) != len(detp):
        raise ValueError(
            f"detp has {len(detp)} columns, which {savedetflag!r} and {medianum} media do not explain"
        )
    fields = dict(zip(chosen, np.split(detp.T, np.cumsum(list(chosen.values()))[:-1], axis=1), strict=True))
    for name in fields.keys() & ({"nscat", "w0"} if srcnum > 1 else {"nscat"}):
        fields[name] = fields[name].view(np.uint32)
    if "detid" in fields:
        packed = fields["detid"] = fields["detid"][:, 0].astype(np.int64)
        if (packed >= _SOURCE_STRIDE).any():
            fields["srcid"] = np.maximum(packed, 0) // _SOURCE_STRIDE
            fields["detid"] = packed - fields["srcid"] * _SOURCE_STRIDE
    return fields


def _in_pmcx_names(detp: Photons) -> Photons:
    """Give a result's `detected` the names of pmcx. Its paths are in mm already."""
    if "path" not in detp:
        return detp
    if "nm" in detp and len(np.unique(detp["nm"])) > 1:
        raise ValueError("these photons are of several wavelengths; choose those of one by their field 'nm'")
    return {_PMCX_NAMES.get(name, name): values for name, values in detp.items()}


def _field(detp: Photons, name: str, letter: str) -> NDArray[Any]:
    fields = _in_pmcx_names(detp)
    if name not in fields:
        raise ValueError(
            f"these photons have no {name}; it needs {letter!r} in savedetflag, and labelled media"
        )
    return np.asarray(fields[name])


def _mm_per_path_unit(detp: Photons, unitinmm: float | None = None) -> float:
    return 1.0 if "path" in detp else float(unitinmm or detp.get("unitinmm", 1))


def _whole_totals(detp: Photons) -> list[dict[str, Any]]:
    """Give the run's totals, if `detp` is all the records that a run kept of more; else nothing."""
    if not isinstance(detp, SomePhotons) or any(
        entry.keys() & {"source", "pattern"} for entry in detp.totals
    ):
        return []
    is_unfiltered = len(_field(detp, "ppath", "p")) == detp["data"].shape[1]
    return detp.totals if is_unfiltered else []


def _summed_along_paths(detp: Photons, prop: ArrayLike | None, column: int, unitinmm: float | None) -> Reals:
    """Give each photon's sum over the media of its path in mm times one property."""
    media = np.asarray(detp["prop"] if prop is None else prop, float)
    return np.asarray(_field(detp, "ppath", "p") @ media[1:, column] * _mm_per_path_unit(detp, unitinmm))


def detweight(detp: Photons, prop: ArrayLike | None = None, unitinmm: float | None = None) -> Reals:
    """Give each photon's weight at exit; with a column of `w0` for each pattern, a column for each."""
    if prop is None and "weight" in detp:
        return np.asarray(detp["weight"], float)
    kept = np.exp(-_summed_along_paths(detp, prop, 0, unitinmm))
    launched = np.asarray(_in_pmcx_names(detp).get("w0", 1.0))
    if launched.dtype == np.uint32:
        raise ValueError(
            "with shared patterns w0 is the index of a pixel; replace it with each pattern's value there"
        )
    if launched.ndim == 2 and launched.shape[1] > 1:
        return np.asarray(launched * kept[:, None])
    return np.asarray(launched.ravel() * kept)


def dettime(detp: Photons, prop: ArrayLike | None = None, unitinmm: float | None = None) -> Reals:
    """Give each photon's time of flight in seconds, as one row."""
    if prop is None and "time" in detp:
        return np.asarray(detp["time"], float)[None]
    return _summed_along_paths(detp, prop, 3, unitinmm)[None] / _LIGHT_MM_PER_S


def meanpath(detp: Photons, prop: ArrayLike | None = None) -> Reals:
    """Give the weighted mean path in each medium, in mm."""
    totals = _whole_totals(detp)
    if totals and (prop is None or np.array_equal(np.asarray(prop), detp["prop"])):
        lit = [entry for entry in totals if entry["signal"]]
        paths, signals = ([entry[key] for entry in lit] for key in ("partial_paths", "signal"))
        return np.asarray(np.average(paths, 0, signals))
    paths_in_units = np.average(_field(detp, "ppath", "p"), 0, detweight(detp, prop))
    return np.asarray(paths_in_units * _mm_per_path_unit(detp))


def meanscat(detp: Photons, prop: ArrayLike | None = None) -> Reals:
    """Give the weighted mean number of scattering events in each medium."""
    return np.asarray(np.average(_field(detp, "nscat", "s"), 0, detweight(detp, prop)))


def _sums_by_detector(detp: Photons, weights: Reals, detectors: int) -> Reals:
    numbers = np.maximum(_field(detp, "detid", "d"), 0)
    return np.asarray(np.bincount(numbers, weights, minlength=detectors + 1)[1:], float)


def _signals(detp: Photons, cfg: Mapping[str, Any], detectors: int) -> Reals:
    """Give the weight that reached each detector, for each photon launched."""
    if cfg.get("minenergy") and "w0" not in _in_pmcx_names(detp):
        raise ValueError(
            "these records lack the weight gained in roulette (minenergy); add 'w' to savedetflag"
        )
    weights = detweight(detp, cfg["prop"], cfg.get("unitinmm", 1))
    sums = _sums_by_detector(detp, weights, detectors)
    if totals := _whole_totals(detp):
        # The records are a fair sample, so they tell how other absorption would change the run's own signal.
        own = _sums_by_detector(detp, detweight(detp), detectors)
        signals = np.array([entry["signal"] for entry in totals[:detectors]])
        return np.asarray(signals * np.divide(sums, own, out=np.ones(detectors), where=own != 0))
    if isinstance(detp, SomePhotons) or len(weights) == cfg.get("maxdetphoton", _DEFAULT_MOST_RECORDS):
        raise ValueError(_CUT_SHORT)
    return np.asarray(sums / (cfg["nphoton"] * max(cfg.get("respin", 1), 1)))


def cwdref(detp: Photons, cfg: Mapping[str, Any]) -> Reals:
    """Give the diffuse reflectance at each detector of `cfg`, in 1/mm^2."""
    radii = np.atleast_2d(cfg["detpos"])[:, 3] * cfg.get("unitinmm", 1)
    return np.asarray(_signals(detp, cfg, len(radii)) / (np.pi * radii**2))


def dettpsf(detp: Photons, detnum: int, prop: ArrayLike | None, time: ArrayLike) -> Reals:
    """Give one detector's summed weights in the bins `time` = [start, end, step], as one column.

    Photons outside the bins count in the first or the last.
    """
    if isinstance(detp, SomePhotons):  # the curve's shape is still right
        warn([_CUT_SHORT], depth=1)
    start, end, step = np.asarray(time, float)
    count = round((end - start) / step)
    own = _field(detp, "detid", "d") == detnum
    bins = np.clip((dettime(detp, prop)[0, own] - start) // step, 0, count - 1).astype(int)
    return np.bincount(bins, detweight(detp, prop)[own], minlength=count).astype(float)[:, None]


def getdistance(srcpos: ArrayLike, detpos: ArrayLike) -> Reals:
    """Give the distances [detector, source] between two lists of positions."""
    sources, detectors = (np.atleast_2d(np.asarray(rows, float))[:, :3] for rows in (srcpos, detpos))
    return np.asarray(np.linalg.norm(detectors[:, None] - sources[None], axis=2))
