"""pmcx's `cfg` as a request to the library, which checks the values."""

import difflib
import json
import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._job import Execution
from ._request import set_flags, to_json

Cfg = Mapping[str, Any]
Flags = dict[str, tuple[str, object]]


class _Field(NamedTuple):
    """A key of `cfg`, as the library's table of options describes it (src/input/options/cfg_fields.hpp)."""

    name: str
    place: str
    use: str
    required: bool
    guarded: bool
    usual: object


_FIELDS = {field["name"]: _Field(**field) for field in _core.CFG_FIELDS}

_RESULT_KEYS = ("delays", "irf", "irfwidth", "ismoments", "camera", "isoprobes", "srcpower", "srcenergy")
_VOXEL_KEYS = ("brightness", "concentration")

# The format of a 4-D volume, by the bytes of its integers (0 for real numbers) and its components.
_FORMATS = {
    (0, 1): "mua_float",
    (0, 2): "muamus_float",
    (0, 3): "labelplus",
    (0, 4): "asgn_float",
    (1, 4): "asgn_byte",
    (1, 8): "svmc",
    (2, 2): "muamus_short",
    (2, 3): "mixlabel",
}


def _label(key: str) -> str:
    return f"cfg[{key!r}]"


def _flag(key: str, value: object) -> Flags:
    return {_FIELDS[key].place: (_label(key), value)}


def _replays(cfg: Cfg) -> bool:
    return np.ndim(cfg.get("seed", 0)) == 2


def _has_stages(cfg: Cfg) -> bool:
    """Whether it names channels or wavelengths, for which MCX's arrays have no place."""
    return not cfg.keys().isdisjoint(("channels", "maxdistance", "probe", "wavelengths"))


def wants_result(cfg: Cfg) -> bool:
    """Whether it asks for anything that only a `Result` has."""
    return _has_stages(cfg) or not cfg.keys().isdisjoint(_RESULT_KEYS)


def _is_unset(key: str, value: object) -> bool:
    if isinstance(value, np.ndarray):
        # Seeds of no photons are a replay of nothing, which must not turn into a new run.
        return value.size == 0 and not (key == "seed" and value.shape[0] > 0)
    return value is None or (isinstance(value, str | list | tuple) and len(value) == 0)


def given_keys(cfg: Cfg) -> dict[str, Any]:
    """Leave out the keys that are None or empty, and unwrap the 1 x 1 arrays of MAT-files."""
    given = {key: value for key, value in cfg.items() if not _is_unset(key, value)}
    for key in given.keys() - {"vol", "srcpattern", *_VOXEL_KEYS}:
        if isinstance(given[key], np.ndarray) and given[key].size == 1:
            given[key] = given[key].item()
    return given


def _changes_nothing(cfg: Cfg, key: str, meant: str) -> bool:
    field = _FIELDS[meant]
    return field.use == "ignored" or np.array_equal(cfg[key], cfg.get(meant, field.usual))


def check_keys(cfg: Cfg) -> list[str]:
    """Raise ValueError for keys that are missing, misspelt or not supported; give warnings of other keys."""
    needed = [field.name for field in _FIELDS.values() if field.required]
    needed += [*([] if "shapes" in cfg else ["vol"]), *([] if _replays(cfg) else ["nphoton"])]
    is_placed = not cfg.keys().isdisjoint(("probe", "srclabel", "brightness"))
    given = {*cfg, *(("srcpos", "srcdir") if is_placed else ("srcdir",) if "srcend" in cfg else ())}
    errors = [f"{_label(key)}: is missing" for key in needed if key not in given]
    notes = []
    for key in (key for key in cfg if key not in _FIELDS):
        if likely := difflib.get_close_matches(str(key).lower(), _FIELDS, n=1, cutoff=0.75):
            slip = f"{_label(key)}: is not a known key; did you mean {likely[0]!r}?"
            if _changes_nothing(cfg, key, likely[0]):
                notes.append(f"{slip} (it is ignored, and would change nothing)")
            elif _FIELDS[likely[0]].guarded:
                errors.append(slip)
            else:
                notes.append(f"{slip} (it is ignored)")
        else:
            notes.append(f"{_label(key)}: is not a known key, and is ignored")
    if np.size(cfg.get("lambda", 0)) > 1:
        notes.append("cfg['lambda']: is not one number, and is ignored; a sweep goes in cfg['wavelengths']")
    if errors:
        raise ValueError("\n".join(errors))
    return notes


def _check_outputs(cfg: Cfg) -> None:
    quantity = str(cfg.get("outputtype", "flux")).lower()
    has_volume = cfg.get("issave2pt", 1)
    if cfg.get("issaveerror") and cfg.get("omega"):
        raise ValueError("cfg['issaveerror']: cannot be used with omega; simulate() gives each part's error")
    if cfg.get("issaveerror") and not (has_volume and quantity in ("flux", "fluence", "energy")):
        raise ValueError("cfg['issaveerror']: needs a volume whose outputtype is flux, fluence or energy")


def _volume_flags(volume: NDArray[Any]) -> Flags:
    if volume.ndim != 4:
        return _flag("vol", volume)
    is_real = volume.dtype.kind == "f"
    name = _FORMATS.get((0 if is_real else volume.itemsize, len(volume)))
    if name is None and (is_real or len(volume) != 1):
        raise ValueError(
            f"{_label('vol')}: is {volume.dtype} {volume.shape}, but a 4-D volume has its components first: "
            "1 to 4 of float32, 4 or 8 of int8, or 2 or 3 of int16"
        )
    if name and volume.dtype.kind == "i":
        volume = volume.astype(f"u{volume.itemsize}")
    return {
        **_flag("vol", np.moveaxis(volume, 0, -1)),
        "Domain.MediaFormat": (_label("vol"), name or "integer"),
    }


def has_objects(rows: object) -> bool:
    """Whether some rows are dicts, with the keys of the JSON form."""
    return isinstance(rows, Mapping) or (isinstance(rows, list | tuple) and any(map(has_objects, rows)))


def _direct_flags(cfg: Cfg) -> Flags:
    flags: Flags = {}
    for field in (field for field in _FIELDS.values() if field.name in cfg):
        if field.name == "lambda" and np.size(cfg["lambda"]) > 1:
            continue
        if field.use == "value" or (field.use == "rows" and has_objects(cfg[field.name])):
            flags |= _flag(field.name, cfg[field.name])
        elif field.use == "rows" and np.size(cfg[field.name]) > 0:
            flags |= _flag(field.name, np.atleast_2d(cfg[field.name]))
    return flags


def _converted_flags(cfg: Cfg) -> Flags:
    flags = _volume_flags(np.asarray(cfg["vol"])) if "vol" in cfg else {}
    if _replays(cfg):
        flags["Session.Replay"] = (_label("seed"), np.asarray(cfg["seed"]).T)
    elif "seed" in cfg:
        flags |= _flag("seed", cfg["seed"])
    if "srcpattern" in cfg:
        flags[_FIELDS["srcpattern"].place + ".Data"] = (_label("srcpattern"), np.asarray(cfg["srcpattern"]))
    for key in (key for key in _VOXEL_KEYS if key in cfg):
        flags |= _flag(key, cfg[key] if isinstance(cfg[key], str | os.PathLike) else np.asarray(cfg[key]))
    if cfg.get("omega"):
        flags |= _flag("omega", cfg["omega"] / math.tau)
    # Here "flux" is the fluence rate, which is the default. In the JSON form it is the fluence.
    # In MCX, modulated light makes the energy and the length a complex fluence rate too.
    rates = ("flux", "energy", "length") if cfg.get("omega") and not _replays(cfg) else ("flux",)
    if str(cfg.get("outputtype", "flux")).lower() not in rates:
        flags |= _flag("outputtype", cfg["outputtype"])
    return flags


def request_of(cfg: Cfg) -> _core.Request:
    """Translate a `cfg` whose keys have been checked."""
    _check_outputs(cfg)
    request = _core.Request()
    request.origin = "cfg"
    request.input = "{}"
    request.repeat = int(cfg.get("respin", 1))
    if "shapes" in cfg:
        shapes = cfg["shapes"] if isinstance(cfg["shapes"], str) else to_json(cfg["shapes"], request)
        if "vol" in cfg:
            request.shapes = [shapes]
        else:
            request.input = json.dumps({"Shapes": json.loads(shapes).get("Shapes")})
    flags = _direct_flags({"issaveerror": _FIELDS["issaveerror"].usual, **cfg})
    # The arrays that come back are those of MCX's formats, which obey keys that HDF5 does not.
    flags["Session.OutputFormat"] = ("cfg", "h5" if _has_stages(cfg) else "mc2")
    set_flags(request, flags | _converted_flags(cfg))
    return request


def execution_of(cfg: Cfg) -> Execution:
    """Give the devices that `cfg` chooses."""
    devices = cfg.get("gpuid")
    return Execution(
        devices=int(devices) if isinstance(devices, float) else devices,
        workload=np.ravel(cfg.get("workload", ())).tolist(),
        progress=True if "p" in str(cfg.get("debuglevel")).lower() else None,
    )
