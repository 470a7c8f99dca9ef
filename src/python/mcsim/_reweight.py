"""Signals at other optical properties, from the records of one run.

Model: perturbation Monte Carlo. A photon with a path L and N scattering events in a medium takes the factor
(mus' / mus)^N exp(-(mua' - mua + mus' - mus) L) when that medium's mua and mus become mua' and mus'.
Reference: C. K. Hayakawa et al., Opt. Lett. 26, 1335 (2001).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._job import warn

if TYPE_CHECKING:
    from ._result import Result

Values = NDArray[np.float64]
Properties = ArrayLike | Mapping[int, ArrayLike] | None

_BATCHES = 256  # a photon's copies share its number, and so its batch
_TRUSTED_PHOTONS = 100


@dataclass(frozen=True)
class Reweighted:
    """Each array leads with the axes of the run's signal. Curves then have time, and derivatives the media.

    Attributes:
        signal, curve: as in the result, with their standard errors. With a response, curves are convolved.
        signal_by_mua, signal_by_mus, curve_by_mua, curve_by_mus: derivatives, in mm. Those by mus are NaN
            unless the records have their scatterings, and for a medium that does not scatter.
        effective_photons: as many of equal weight as would give the signal's noise.
    """

    signal: Values
    signal_error: Values
    curve: Values
    curve_error: Values
    signal_by_mua: Values
    signal_by_mus: Values
    curve_by_mua: Values
    curve_by_mus: Values
    effective_photons: Values


def _own_properties(result: "Result", key: str) -> Values:
    """As [wavelength, medium]."""
    domain = result.input["Domain"]
    count = len(domain.get("Wavelengths", [0]))
    return np.array([np.broadcast_to(medium[key], count) for medium in domain["Media"][1:]], float).T


def _new_properties(key: str, given: Properties, own: Values) -> Values:
    new = own.copy()
    media = own.shape[1]
    if isinstance(given, Mapping):
        for label, value in given.items():
            if label not in range(1, media + 1):
                raise ValueError(f"{key}: there is no medium {label!r}; labels run from 1 to {media}")
            if np.size(value) not in (1, len(own)):
                raise ValueError(f"{key}[{label}]: give one value, or one for each wavelength")
            new[:, int(label) - 1] = value
    elif given is not None:
        values = np.asarray(given, float)
        if values.shape not in ((media,), own.shape) and values.size * media != 1:
            raise ValueError(
                f"{key}: give a value for each of the {media} media after row 0, an array "
                "[wavelength, medium], or a dict by label"
            )
        new[:] = values
    if not np.all(np.isfinite(new) & (new >= 0)):
        raise ValueError(f"{key}: must be finite and 0 or more, in 1/mm")
    return new


def _require_usable(result: "Result", mus: Values, new_mus: Values) -> None:
    if len(result.get("detected/weight", ())) == 0:
        raise ValueError("reweight needs the records of detected photons; see Session.MaxDetPhoton")
    given = result.input
    if given["Domain"]["MediaFormat"] not in ("byte", "short", "integer", "svmc"):
        raise ValueError("reweight needs a volume of labels, since records have one path for each medium")
    if "fluorescence" in result.summary:
        raise ValueError("reweight does not serve fluorescence, since records lack the exciting paths")
    if given["Optode"]["Source"]["SrcNum"] > 1 or result.summary.get("replay"):
        raise ValueError("reweight does not serve shared patterns or a replay")
    if np.array_equal(mus, new_mus):
        return
    if "detected/scatterings" not in result:
        raise ValueError('mus: the records lack their scatterings; run with "SaveDataMask": "DSP" in Session')
    if "GScatter" in given["Session"]:
        raise ValueError("mus: cannot be changed after a run with GScatter")
    if np.any((mus != new_mus) & (np.minimum(mus, new_mus) < 1e-9)):
        raise ValueError("mus: no photon says what a medium does that starts or stops scattering; run again")


def _rows_of(result: "Result") -> Iterator[tuple[Mapping[str, Any], int, NDArray[np.intp]]]:
    """Each signal's entry in the summary, its wavelength's index, and the places of its records."""
    wavelengths = list(result.get("wavelength", [0]))
    apart = "source" in result.detectors[0]

    def key_of(wavelength: Any, source: Any, detector: Any) -> Any:
        return (wavelength * 2**17 + source * apart) * 2**17 + detector + 1

    records = result.detected
    of_record = np.searchsorted(np.array(wavelengths, np.float32), records["nm"]) if "nm" in records else 0
    keys = key_of(of_record, records["source"].astype(np.int64), records["detector"])
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    for entry in result.detectors:
        wavelength = wavelengths.index(entry.get("wavelength", 0))
        key = key_of(wavelength, entry.get("source", 0), entry["detector"])
        yield entry, wavelength, order[np.searchsorted(keys, key) : np.searchsorted(keys, key, "right")]


def _relative_errors(new: Values, old: Values, entry: Mapping[str, Any], kept: float) -> Values:
    """Of the run's signal times sum(new) / sum(old), from sums by batch, as [batch, value] and [batch].

    The records are the share `kept` of the photons that made the signal, so the two factors stray together.
    """
    shares = old / old.sum()
    strays = np.divide(new, new.sum(0), out=np.zeros_like(new), where=new.sum(0) != 0) - shares[:, None]
    own = (entry["signal_error"] / entry["signal"]) ** 2
    return np.asarray(np.sqrt(np.maximum(own + (strays**2).sum(0) + 2 * kept * shares @ strays, 0)))


def _reweighted_row(
    result: "Result", entry: Mapping[str, Any], rows: NDArray[np.intp], own: Values, new: Values
) -> tuple[Values, Values, Values, float]:
    """The signal and then the curve: their values, errors and derivatives [..., property, medium]."""
    times = result["curve_time"]
    if entry["signal"] == 0 or len(rows) == 0:
        unknown = np.full(1 + len(times), np.nan if entry["photons"] > 0 else 0.0)
        return unknown, unknown, unknown[:, None, None] * own, 0
    paths = result["detected/path"][rows].astype(float)
    events = result["detected/scatterings"][rows] if "detected/scatterings" in result else None
    scatters = new[1] >= 1e-9
    exponents = paths @ (own - new).sum(0)
    if events is not None:
        exponents += events @ np.log(np.divide(new[1], own[1], out=np.ones_like(own[1]), where=scatters))
    old_weights = result["detected/weight"][rows].astype(float)
    weights = old_weights * np.exp(exponents) * (entry["signal"] / old_weights.sum())

    window = result.input["Forward"]
    places = (result["detected/time"][rows] - window["T0"]) / (window["T1"] - window["T0"]) * len(times)
    bins = np.clip(places.astype(int), 0, len(times) - 1)

    def with_signal(curves: Values) -> Values:
        """From [..., bin]."""
        signal = curves.sum(-1, keepdims=True)
        if "response" in result:
            curves = np.apply_along_axis(np.convolve, -1, curves, result["response"])
            curves = curves[..., len(times) : 2 * len(times)]
        return np.concatenate([signal, curves], -1)

    numbers = result["detected/photon"][rows]
    batches = (numbers % _BATCHES).astype(int)
    sums = np.bincount(batches * len(times) + bins, weights, _BATCHES * len(times))
    by_batch = with_signal(sums.reshape(_BATCHES, -1).astype(float))
    old = np.bincount(batches, old_weights, _BATCHES).astype(float)
    errors = _relative_errors(by_batch, old, entry, len(rows) / entry["photons"]) * by_batch.sum(0)

    def moments(columns: NDArray[Any]) -> Values:
        return with_signal(np.array([np.bincount(bins, weights * one, len(times)) for one in columns.T])).T

    by_mua = -moments(paths)
    by_mus = np.full_like(by_mua, np.nan)
    if events is not None and "GScatter" not in result.input["Session"]:
        by_mus = by_mua + moments(events) / np.where(scatters, new[1], np.nan)
    families = np.add.reduceat(weights, np.flatnonzero(np.diff(numbers, prepend=~numbers[:1])))
    effective = families.sum() ** 2 / (families**2).sum() if families.any() else 0
    return by_batch.sum(0), abs(errors), np.stack([by_mua, by_mus], 1), float(effective)


def reweight(result: "Result", mua: Properties, mus: Properties) -> Reweighted:
    """Do what `Result.reweight` says."""
    own = np.stack([_own_properties(result, key) for key in ("mua", "mus")], 1)
    new = np.stack([_new_properties("mua", mua, own[:, 0]), _new_properties("mus", mus, own[:, 1])], 1)
    _require_usable(result, own[:, 1], new[:, 1])
    rows = [_reweighted_row(result, entry, places, own[i], new[i]) for entry, i, places in _rows_of(result)]
    shape = result["channels/signal" if "channels" in result.summary else "detectors/signal"].shape
    values, errors, slopes, effective = (
        np.reshape(part, (*shape, *np.shape(part[0]))) for part in zip(*rows, strict=True)
    )
    if faint := int((effective < _TRUSTED_PHOTONS).sum()):
        text = (
            f"{faint} of {effective.size} reweighted signals rest on fewer than {_TRUSTED_PHOTONS} effective "
            "photons, too few to trust them or their errors; run nearer these properties, or more photons"
        )
        warn([text], depth=2)
    return Reweighted(
        signal=values[..., 0],
        signal_error=errors[..., 0],
        curve=values[..., 1:],
        curve_error=errors[..., 1:],
        signal_by_mua=slopes[..., 0, 0, :],
        signal_by_mus=slopes[..., 0, 1, :],
        curve_by_mua=slopes[..., 1:, 0, :],
        curve_by_mus=slopes[..., 1:, 1, :],
        effective_photons=effective,
    )
