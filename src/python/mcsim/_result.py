"""What a run gives, laid out as its HDF5 file is."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._lifetime import library_call
from ._plot import Subject, plot
from ._reweight import Properties, Reweighted, reweight


def _whole(array: _core.Array) -> NDArray[Any]:
    """A view of the array, or a table from its filled columns. The others take no memory until written."""
    values = np.asarray(array)
    if not array.filled_columns:
        return values
    table = np.zeros(array.shape, values.dtype, order="F")
    table[:, array.filled_columns] = values.T
    return table


class Result(Mapping[str, NDArray[Any]]):
    """The arrays of a run by their paths in its file, as in `result["detectors/signal"]`.

    Attributes:
        summary: what `--summary` writes: photons, energy, detectors, devices, seconds and warnings.
        attributes: those of the file's root.
        units: each array's unit, by its path.
        axes: the names of each array's axes, by its path. Most names are also the path of a scale.
    """

    # A Mapping compares its values, which arrays do not allow.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, held: _core.HeldResult) -> None:
        """Use `simulate` or `load` to make one."""
        self._held = held
        arrays = held.arrays
        self._arrays = {path: _whole(array) for path, array in arrays.items()}
        self.summary: dict[str, Any] = held.summary
        self.attributes: dict[str, Any] = held.attributes
        self.units: dict[str, str] = {path: array.units for path, array in arrays.items()}
        self.axes: dict[str, tuple[str, ...]] = {path: tuple(array.axes) for path, array in arrays.items()}

    def __getitem__(self, path: str) -> NDArray[Any]:
        try:
            return self._arrays[path.lstrip("/")]
        except KeyError:
            raise KeyError(f"this result has no {path}; it has {', '.join(self)}") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        summary = self.summary
        return (
            f"<mcsim.Result {summary['name']!r}: {summary['photons']} photons, "
            f"{summary['energy']['absorbed']:.2%} absorbed, {summary['detected']} detected>"
        )

    def __reduce__(self) -> tuple[Callable[[bytes], "Result"], tuple[bytes]]:
        """Pickle as the HDF5 file, so that a worker process can return a result."""
        with _scratch_file() as file:
            self.save(file)
            return _from_bytes, (file.read_bytes(),)

    @property
    def fluence(self) -> NDArray[np.float32]:
        """The fluence in 1/mm^2, as `[..., time, z, y, x]`; its `.T` is indexed as the input's volume is."""
        return self["fluence"]

    @property
    def fluence_error(self) -> NDArray[np.float32]:
        """The standard error of `fluence`."""
        return self["fluence_error"]

    @property
    def energy(self) -> dict[str, Any]:
        """The shares of the light: absorbed, escaped, specular, missed, expired and roulette add up to 1."""
        return dict(self.summary["energy"])

    @property
    def detectors(self) -> list[dict[str, Any]]:
        """Each detector's signal, mean path and other totals, with their errors."""
        return list(self.summary["detectors"])

    @property
    def detected(self) -> dict[str, NDArray[Any]]:
        """The detected photons, with an array for each field: detector, weight, time, path and so on."""
        prefix = "detected/"
        return {path.removeprefix(prefix): array for path, array in self.items() if path.startswith(prefix)}

    def sensitivity(self, of: Literal["mua", "mus"] = "mua") -> Any:
        """The channels' sensitivity matrix in mm, as a `scipy.sparse.csr_array`. It needs SciPy.

        Row = wavelength x channels + channel, and column = (z Ny + y) Nx + x, or the bin or the vertex.
        """
        from scipy.sparse import csr_array

        if f"sensitivity/{of}/data" not in self:
            raise ValueError(
                "the matrix needs Optode.Channels and output type J, and for mus Sensitivity.Mus"
            )
        parts = tuple(self[f"sensitivity/{of}/{name}"] for name in ("data", "indices", "indptr"))
        return csr_array(parts, shape=tuple(self["sensitivity/shape"]))

    def reweight(self, mua: Properties = None, mus: Properties = None) -> Reweighted:
        """The signals and time curves at other properties, with errors and derivatives, from the records.

        Each argument, in 1/mm, has a value for each medium after row 0, or is `[wavelength, medium]`, or is a
        dict by label. `mus` needs column S in the records, and bears only small changes. A warning says when
        too few photons carry a signal.
        """
        return reweight(self, mua, mus)

    def plot(self, what: Subject = "slice", ax: Any = None, **where: float) -> Any:
        """Draw on Matplotlib's axes, or on new ones, and give those axes. It needs Matplotlib.

        Args:
            what: a "slice" of the fluence, or with a power of the dose and its isodose lines; the "camera"'s
                image; the dose-volume "histogram"; the detectors' time "curves"; or a sweep's "spectrum".
            ax: the axes.
            where: the nearest place on any axis of the result, as `y=12.5` in mm, `wavelength=830` in nm,
                `source=2` or `time=1e-9`. A slice is by default normal to y, through the brightest voxel.
                Gates are summed, and other axes are taken at their first place.
        """
        return plot(self, what, ax, where)

    @cached_property
    def input(self) -> dict[str, Any]:
        """The resolved input, volume and seed included; `simulate` gives the same result from it."""
        with library_call():
            return dict(json.loads(self._held.input()))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the HDF5 file.

        It lacks the tallies that `mcsim resume` and `mcsim merge` need, unless the file already holds this
        run with them. A file that is write-protected or no result raises ValueError, and so does one whose
        work a partial result would destroy.
        """
        with library_call():
            self._held.save(os.fspath(file))


def load(file: str | os.PathLike[str]) -> Result:
    """Read a result file. One that is missing, damaged or foreign raises ValueError."""
    with library_call():
        return Result(_core.HeldResult.read(os.fspath(file)))


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "result.h5"


def _from_bytes(content: bytes) -> Result:
    with _scratch_file() as file:
        file.write_bytes(content)
        return load(file)
