"""Draws a result with Matplotlib, which is imported only then."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._result import Result

Subject = Literal["slice", "camera", "histogram", "curves", "spectrum"]
Where = Mapping[str, float]

_DECADES = 6
_GUIDED_DECADES = 9  # a guided run is there for its faint light


def _pretty(units: str) -> str:
    return units.replace("^2", "²").replace("^3", "³")


def _nearest(result: "Result", axis: str, place: float) -> int:
    return int(np.argmin(abs(result[axis] - place)))


def _selected(result: "Result", path: str, kept: tuple[str, ...], where: Where) -> NDArray[np.float64]:
    """The array with only the `kept` axes, in its own order."""
    axes = result.axes[path]
    if unknown := where.keys() - (set(axes) - set(kept)):
        choices = ", ".join(axis for axis in axes if axis not in kept) or "nothing"
        raise ValueError(f"{', '.join(sorted(unknown))}: cannot be chosen here; {path} has {choices}")
    values = result[path]
    for place, axis in reversed(list(enumerate(axes))):
        if axis in where:
            values = values.take(_nearest(result, axis, where[axis]), place)
        elif axis not in kept:
            values = values.sum(place) if axis == "time" else values.take(0, place)
    return np.asarray(values, float)


def _first_of(result: "Result", paths: tuple[str, ...], needs: str) -> str:
    for path in paths:
        if path in result:
            return path
    raise ValueError(f"this result has no {paths[-1]}; that needs {needs}")


def _edges(result: "Result", axis: str) -> NDArray[np.float64]:
    centres = result[axis]
    if f"step/{axis}" in result:
        widths = result[f"step/{axis}"] * (-1 if centres[-1] < centres[0] else 1)
    else:
        widths = np.gradient(centres) if len(centres) > 1 else np.ones(1)
    return np.append(centres - widths / 2, centres[-1] + widths[-1] / 2)


def _draw_field(ax: Any, result: "Result", axes: list[str], values: NDArray[Any], title: str) -> Any:
    """`values` has the axes [upright, across]. Gives the colour bar."""
    from matplotlib.colors import LogNorm

    lit = np.ma.masked_equal(abs(values), 0)
    peak = float(abs(values).max()) or 1.0
    least = max(
        float(lit.filled(peak).min()),
        peak / 10 ** (_GUIDED_DECADES if "guide" in result.summary else _DECADES),
    )
    edges = [_edges(result, axis) for axis in reversed(axes)]
    mesh = ax.pcolormesh(
        *edges, lit, norm=LogNorm(min(least, peak / 10), peak), cmap="magma", rasterized=True
    )
    upright, across = (f"{axis.removeprefix('camera_')} (mm)" for axis in axes)
    ax.set(xlabel=across, ylabel=upright, aspect="equal")
    return ax.figure.colorbar(mesh, cax=ax.inset_axes((1.04, 0, 0.05, 1)), label=title)


def _title(result: "Result", where: Where) -> str:
    forms = {axis: f"{axis} = {{:g}} mm" for axis in ("x", "y", "z", "radius")} | {"wavelength": "{:g} nm"}
    return ", ".join(
        form.format(result[axis][_nearest(result, axis, where[axis])])
        for axis, form in forms.items()
        if axis in where
    )


def _draw_slice(ax: Any, result: "Result", where: Where) -> None:
    path = _first_of(result, ("dose/fluence", "fluence"), "the volume (-S 1)")
    path = "fluence" if "time" in where else path
    space = [axis for axis in result.axes[path] if axis in ("x", "y", "z", "radius")]
    if len(space) == 3 and not where.keys() & {*space}:
        whole = abs(_selected(result, path, tuple(space), where))
        normal = space[whole.shape.index(1)] if 1 in whole.shape else "y"
        brightest = np.unravel_index(whole.argmax(), whole.shape)[space.index(normal)]
        where = {**where, normal: result[normal][brightest]}
    shown = [axis for axis in space if axis not in where]
    if len(shown) != 2:
        raise ValueError(f"a slice needs two of the axes {', '.join(space)}; give a place on at most one")
    values = _selected(result, path, tuple(shown), where)
    quantity = "Fluence rate" if result.units[path].startswith("mW") else "Fluence"
    bar = _draw_field(ax, result, shown, values, f"{quantity} ({_pretty(result.units[path])})")
    ax.set_title(_title(result, where))
    if path == "dose/fluence" and min(values.shape) > 1 and values.max() > 0:
        decades = 10.0 ** np.arange(np.ceil(np.log10(bar.norm.vmin)), np.log10(bar.norm.vmax))
        levels = result.get("dose_level", decades)
        logarithms = np.ma.log10(values)
        lines = ax.contour(
            result[shown[1]],
            result[shown[0]],
            logarithms,
            np.log10(levels),
            colors="white",
            linewidths=0.8,
            linestyles="solid",
        )
        ax.clabel(lines, fmt=lambda exponent: f"{10**exponent:.6g}", fontsize="small")


def _draw_camera(ax: Any, result: "Result", where: Where) -> None:
    path = _first_of(result, ("camera/image",), "Optode.Camera")
    axes = ["camera_y", "camera_x"]
    _draw_field(
        ax, result, axes, _selected(result, path, tuple(axes), where), "Light in the aperture (1/mm²)"
    )
    ax.set_title(_title(result, where))


def _draw_histogram(ax: Any, result: "Result", where: Where) -> None:
    path = _first_of(result, ("dose/covering",), "the volume, and a Power or a PulseEnergy")
    names = {entry["label"]: entry["name"] for entry in result.summary["doses"]}
    for label, doses in zip(
        result["label"], _selected(result, path, ("label", "coverage"), where), strict=True
    ):
        if doses[0] > 0:
            lit = doses > 0
            ax.semilogx(doses[lit], result["coverage"][lit], label=names[label] or f"medium {label:g}")
    ax.set(xlabel=f"Dose ({_pretty(result.units[path])})", ylabel="Volume with that dose or more (%)")
    ax.legend()


def _draw_bands(ax: Any, result: "Result", path: str, x_axis: str, where: Where, x_scale: float = 1) -> None:
    """A line with its standard error for each detector or channel."""
    each = "channel" if path.startswith("channels") else "detector"
    kept = (x_axis,) if each in where or each not in result.axes[path] else (x_axis, each)
    values, errors = (_selected(result, name, kept, where) for name in (path, f"{path}_error"))
    if len(kept) == 1:
        names = [path.rpartition("/")[2]]
    else:
        names = [f"{each} {number:g}" for number in result[each]]
        if result.axes[path].index(x_axis) < result.axes[path].index(each):
            values, errors = values.T, errors.T
    x = result[x_axis] * x_scale
    for name, y, error in zip(names, np.atleast_2d(values), np.atleast_2d(errors), strict=True):
        (line,) = ax.plot(x, y, label=name)
        lower = np.maximum(y - error, y / 10)  # so that a logarithmic axis can show it
        ax.fill_between(x, lower, y + error, where=y > 0, color=line.get_color(), alpha=0.2, linewidth=0)
    ax.legend()


def _draw_curves(ax: Any, result: "Result", where: Where) -> None:
    path = _first_of(result, ("channels/curve", "detectors/curve"), "a detector")
    _draw_bands(ax, result, path, "curve_time", where, 1e9)
    ax.set_yscale("log", nonpositive="mask")
    ax.set(xlabel="Time (ns)", ylabel="Signal in each bin")


def _draw_spectrum(ax: Any, result: "Result", where: Where) -> None:
    _first_of(result, ("energy/absorbed",), "two or more of Domain.Wavelengths")
    signals = [path for path in ("channels/signal", "detectors/signal") if path in result]
    for path in signals or [f"energy/{share}" for share in ("absorbed", "reflected", "transmitted")]:
        _draw_bands(ax, result, path, "wavelength", where)
    ax.set_yscale("log" if signals or "fluorescence" in result.summary else "linear")
    ax.set(xlabel="Wavelength (nm)", ylabel="Share of the light")


_DRAWERS: dict[str, Callable[[Any, "Result", Where], None]] = {
    "slice": _draw_slice,
    "camera": _draw_camera,
    "histogram": _draw_histogram,
    "curves": _draw_curves,
    "spectrum": _draw_spectrum,
}


def plot(result: "Result", what: Subject, ax: Any, where: Where) -> Any:
    """See `Result.plot`."""
    if what not in _DRAWERS:
        raise ValueError(f"cannot plot {what!r}; give one of {', '.join(_DRAWERS)}, and axes as ax=")
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot() needs Matplotlib; install it with `pip install matplotlib`") from error
    ax = pyplot.subplots(layout="constrained")[1] if ax is None else ax
    _DRAWERS[what](ax, result, where)
    return ax
