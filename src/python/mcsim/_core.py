"""The library's objects, as classes over the functions of `_native`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _native

_LIBRARY = json.loads(_native.describe_library())
VERSION: str = _LIBRARY["version"]
BUILTIN_NAMES: list[str] = _LIBRARY["builtin_names"]
CFG_FIELDS: list[dict[str, Any]] = json.loads(_LIBRARY["cfg_fields"])


class Array:
    """Values that the library holds. `np.asarray` gives a view of them, which keeps their owner alive."""

    def __init__(self, described: dict[str, Any], owner: object) -> None:
        self.shape: list[int] = described["shape"]
        self.filled_columns: list[int] = described["filled_columns"]
        self.axes: list[str] = described["axes"]
        self.units: str = described["units"]
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(described["stored_shape"]),
            "typestr": "=" + described["type"],
            # An empty array has no address, and NumPy takes none that is null.
            "data": (described["address"], False) if described["address"] else bytearray(),
        }


def _arrays(described: dict[str, Any], owner: object) -> dict[str, Array]:
    return {path: Array(array, owner) for path, array in described["arrays"].items()}


@dataclass
class Request:
    """An input and all that changes it, as InputRequest in input/load.hpp."""

    input: str = ""
    bench: str = ""
    origin: str = ""
    overlays: list[str] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    repeat: int = 1
    _handle: object = field(default_factory=_native.new_request)

    def set_flags(self, flags: str, names: dict[str, str]) -> None:
        _native.set_flags(self._handle, flags, json.dumps(names))

    def add_array(self, name: str, type_index: int, shape: Sequence[int]) -> Array:
        return Array(json.loads(_native.add_array(self._handle, name, type_index, shape)), self._handle)

    def completed(self) -> object:
        _native.set_input(
            self._handle, self.input, self.bench, self.origin, self.overlays, self.shapes, self.repeat
        )
        return self._handle


class DeviceSet:
    def __init__(self, choice: str, split_cpu: int) -> None:
        self.handle = _native.open_devices(choice, split_cpu)

    def close(self) -> None:
        _native.close_devices(self.handle)


def list_devices() -> list[dict[str, Any]]:
    return list(json.loads(_native.list_devices()))


class HeldResult:
    def __init__(self, handle: object) -> None:
        described = json.loads(_native.describe_result(handle))
        self._handle = handle
        self.arrays = _arrays(described, handle)
        self.attributes: dict[str, Any] = described["attributes"]
        self.summary: dict[str, Any] = described["summary"]

    @staticmethod
    def read(file: str) -> "HeldResult":
        return HeldResult(_native.read_result(file))

    def input(self) -> str:
        return _native.result_input(self._handle)

    def save(self, file: str) -> None:
        _native.save_result(self._handle, file)


class McxOutput:
    """A run in MCX's quantities and order, as in python/job.hpp."""

    def __init__(self, handle: object) -> None:
        described = json.loads(_native.describe_mcx_output(handle))
        self.arrays = _arrays(described, handle)
        self.normalizer = float.fromhex(described["normalizer"])
        self.voxel_mm: float = described["voxel_mm"]
        self.is_complex: bool = described["is_complex"]
        self.columns: int = described["columns"]
        self.media: int = described["media"]


class Job:
    def __init__(
        self,
        request: Request,
        until_error: str = "",
        error_of: str = "",
        portable: bool = False,
        file: str = "",
    ) -> None:
        self._handle = _native.new_job(request.completed(), until_error, error_of, portable, file)

    def warnings(self) -> list[str]:
        """Give those that are known before the run. The summary's list starts with them."""
        return list(json.loads(_native.job_warnings(self._handle)))

    def advance(
        self,
        devices: DeviceSet,
        shares: Sequence[float],
        time_limit: float,
        progress: Callable[[int, int], object],
    ) -> None:
        _native.advance_job(self._handle, devices.handle, shares, time_limit, progress)

    def save(self) -> list[str]:
        """Write the job's file, and give warnings of what became of an earlier one."""
        return list(json.loads(_native.save_job(self._handle)))

    def result(self, with_arrays: bool) -> HeldResult:
        return HeldResult(_native.job_result(self._handle, with_arrays))

    def mcx_output(self) -> McxOutput:
        return McxOutput(_native.job_mcx_output(self._handle))

    def mask(self) -> Array:
        handle = _native.job_mask(self._handle)
        return Array(json.loads(_native.describe_array(handle)), handle)
