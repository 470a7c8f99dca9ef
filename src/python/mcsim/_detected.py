"""What follows from the records of detected photons, under pmcx's names and in its shapes.

`detp` is the dict that `mcxlab` or `detphoton` gives. A `prop` other than the run's own gives the result
for other absorption, without a new run.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Photons = Mapping[str, Any]
Reals = NDArray[np.float64]

COLUMN_LETTERS = "dspmxvw"
_FIELDS = ("detid", "nscat", "ppath", "mom", "p", "v", "w0")
_SOURCE_STRIDE = 65_536
_LIGHT_MM_PER_S = 299_792_458_000.0


def detphoton(
    detp: NDArray[np.float32], medianum: int, savedetflag: str, issaveref: int = 0, srcnum: int = 1
) -> dict[str, Any]:
    """Split the table that `run` gives into `detid`, `srcid`, `nscat`, `ppath`, `mom`, `p`, `v` and `w0`.

    Each field has a row for each photon. `medianum` counts the media after row 0, and `savedetflag` has the
    letters of the columns. With shared patterns (`srcnum` > 1), `w0` is the index of the pattern's pixel.
    `issaveref` has no effect on the table.
    """
    widths = zip(COLUMN_LETTERS, _FIELDS, (1, medianum, medianum, medianum, 3, 3, 1), strict=True)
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


def _summed_along_paths(detp: Photons, prop: ArrayLike | None, column: int, unitinmm: float | None) -> Reals:
    """Give each photon's sum over the media of its path in mm times one property."""
    media = np.asarray(detp["prop"] if prop is None else prop, float)
    return np.asarray(detp["ppath"] @ media[1:, column] * (unitinmm or detp.get("unitinmm", 1)))


def detweight(detp: Photons, prop: ArrayLike | None = None, unitinmm: float | None = None) -> Reals:
    """Give each photon's weight at exit; with a column of `w0` for each pattern, a column for each."""
    kept = np.exp(-_summed_along_paths(detp, prop, 0, unitinmm))
    launched = np.asarray(detp.get("w0", 1.0))
    if launched.ndim == 2 and launched.shape[1] > 1:
        return np.asarray(launched * kept[:, None])
    return np.asarray(launched.ravel() * kept)


def dettime(detp: Photons, prop: ArrayLike | None = None, unitinmm: float | None = None) -> Reals:
    """Give each photon's time of flight in seconds, as one row."""
    return _summed_along_paths(detp, prop, 3, unitinmm)[None] / _LIGHT_MM_PER_S


def meanpath(detp: Photons, prop: ArrayLike | None = None) -> Reals:
    """Give the weighted mean path in each medium, in mm."""
    return np.asarray(np.average(detp["ppath"], 0, detweight(detp, prop)) * detp.get("unitinmm", 1))


def meanscat(detp: Photons, prop: ArrayLike | None = None) -> Reals:
    """Give the weighted mean number of scattering events in each medium."""
    return np.asarray(np.average(detp["nscat"], 0, detweight(detp, prop)))


def cwdref(detp: Photons, cfg: Mapping[str, Any]) -> Reals:
    """Give the diffuse reflectance at each detector of `cfg`, in 1/mm^2."""
    voxel_mm = cfg.get("unitinmm", 1)
    radii = np.atleast_2d(cfg["detpos"])[:, 3] * voxel_mm
    weights = detweight(detp, cfg["prop"], voxel_mm)
    sums = np.bincount(np.maximum(detp["detid"], 0), weights, minlength=len(radii) + 1)[1:]
    return np.asarray(sums / (np.pi * radii**2 * cfg["nphoton"]))


def dettpsf(detp: Photons, detnum: int, prop: ArrayLike | None, time: ArrayLike) -> Reals:
    """Give one detector's summed weights in the bins `time` = [start, end, step], as one column.

    Photons outside the bins count in the first or the last.
    """
    start, end, step = np.asarray(time, float)
    count = round((end - start) / step)
    own = detp["detid"] == detnum
    bins = np.clip((dettime(detp, prop)[0, own] - start) // step, 0, count - 1).astype(int)
    return np.bincount(bins, detweight(detp, prop)[own], minlength=count).astype(float)[:, None]


def getdistance(srcpos: ArrayLike, detpos: ArrayLike) -> Reals:
    """Give the distances [detector, source] between two lists of positions."""
    sources, detectors = (np.atleast_2d(np.asarray(rows, float))[:, :3] for rows in (srcpos, detpos))
    return np.asarray(np.linalg.norm(detectors[:, None] - sources[None], axis=2))
