"""Inputs with NumPy arrays in them, as the library's JSON and its arrays."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

# In the order of the library's Array::Values.
_TYPES = tuple(np.dtype(name) for name in ("f4", "f8", "u1", "u2", "i4", "u4", "u8"))
# Where the input takes a JData array. Any other array is a short list of numbers.
_ARRAY_KEYS = frozenset({"shapes", "pattern", "data", "replay", "brightness", "concentration"})


def _stored_type(dtype: np.dtype[Any], place: str) -> int:
    if dtype.kind not in "biuf":
        raise ValueError(f"{place}: must be an array of real numbers, but holds {dtype}")
    if dtype in _TYPES:
        return _TYPES.index(dtype)
    exact = (np.dtype(name) for name in ("u1", "u2", "i4", "f4") if np.can_cast(dtype, name))
    return _TYPES.index(next(exact, np.dtype("f8")))


def _refer_to(array: NDArray[Any], place: str, request: _core.Request) -> dict[str, str]:
    """Put the array into the request. One pass settles both its type and its order in memory."""
    np.asarray(request.add_array(place, _stored_type(array.dtype, place), array.shape))[...] = array
    return {"_ArrayRef_": place}


def _plain(value: object, place: str, request: _core.Request) -> object:
    if isinstance(value, np.ndarray) and place.rpartition(".")[2].lower() in _ARRAY_KEYS:
        return _refer_to(value, place, request)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item, f"{place}.{key}".lstrip("."), request) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, f"{place}[{index}]", request) for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        return "_NaN_" if math.isnan(value) else "_Inf_" if value > 0 else "-_Inf_"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"{place}: must be numbers, text, a list or a dict, but is a {type(value).__name__}")


def to_json(document: Mapping[str, Any], request: _core.Request, name: str = "") -> str:
    """Give the document as text, with its large arrays moved to `request`. `name` tells documents apart."""
    return json.dumps(_plain(document, name, request))


def set_flags(request: _core.Request, flags: Mapping[str, tuple[str, object]]) -> None:
    """Set keys such as "Session.Photons". Each has the name by which messages call it, and its value."""
    document = {place: value for place, (_, value) in flags.items()}
    request.set_flags(to_json(document, request), {place: name for place, (name, _) in flags.items()})
