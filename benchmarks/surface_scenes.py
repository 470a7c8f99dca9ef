"""Scenes with true surfaces and uneven voxels, and their independent answers. The tests run them too."""

import base64
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Json = dict[str, Any]
REFERENCE = Path(__file__).resolve().parent.parent / "tests" / "reference"
CURVED = {case["name"]: case for case in json.loads((REFERENCE / "curved.json").read_text())["cases"]}
SLABS = {case["name"]: case for case in json.loads((REFERENCE / "slabs.json").read_text())["cases"]}
SVMC = json.loads((REFERENCE / "svmc.json").read_text())["cases"]
# Of a centre from a corner of the voxels, in mm: on no plane of their symmetry.
PLACING = (0.31, 0.17, 0.43)


@dataclass
class Figure:
    name: str
    value: float
    error: float
    expected: float
    allowance: float  # relative, beyond the noise

    @property
    def deviation(self) -> float:
        return self.value / self.expected - 1

    @property
    def holds(self) -> bool:
        return abs(self.value - self.expected) <= self.allowance * self.expected + 4.5 * self.error


@dataclass
class Check:
    scene: Json
    figures: Callable[[Json], list[Figure]]  # from the run's summary


def jdata(array: NDArray[Any]) -> Json:
    packed = base64.b64encode(zlib.compress(np.ascontiguousarray(array).tobytes(), 1)).decode()
    kind = "double" if array.dtype == float else str(array.dtype)
    return {
        "_ArrayType_": kind,
        "_ArraySize_": array.shape,
        "_ArrayZipType_": "zlib",
        "_ArrayZipData_": packed,
    }


def listed(vector: ArrayLike) -> list[float]:
    return [float(number) for number in np.ravel(vector)]


def scene_in_mm(media: list[Any], shapes: Any, source: Json, step: list[Any], detectors: Any = ()) -> Json:
    """With smooth surfaces, specular entry and time for all light."""
    return {
        "Session": {"Photons": 100_000, "RNGSeed": 3, "DoSpecular": True, "MaxDetPhoton": 0},
        "Forward": {"T0": 0, "T1": 2e-8, "Dt": 2e-8},
        "Domain": {"OriginType": 1, "Step": step, "Media": media, "Surfaces": "smooth"},
        "Optode": {"Unit": "mm", "Source": source, "Detector": list(detectors)},
        "Shapes": shapes,
    }


def incident(summary: Json) -> float:
    return 1 - float(summary["energy"]["missed"])


def absorbed(summary: Json, expected: list[float], allowance: float) -> list[Figure]:
    light = incident(summary)
    return [
        Figure(
            f"absorbed {one['label']}",
            one["absorbed"] / light,
            one["absorbed_error"] / light,
            share,
            allowance,
        )
        for one, share in zip(summary["media"], expected, strict=False)
        if share > 0
    ]


def specular(summary: Json, expected: float, allowance: float) -> list[Figure]:
    value, error = (summary[key]["specular"] / incident(summary) for key in ("energy", "energy_error"))
    return [Figure("specular", value, error + 2e-5, expected, allowance)] if expected > 0 else []


def received(summary: Json, expected: list[float], allowance: float) -> list[Figure]:
    entered = 1 - summary["energy"]["specular"] / incident(summary)
    return [
        Figure(f"detector {one['detector']}", one["signal"] * entered, one["signal_error"], share, allowance)
        for one, share in zip(summary["detectors"], expected, strict=False)
        if share > 0 and one["effective_photons"] > 100
    ]


def curved(name: str, voxel: float = 1, from_labels: bool = False, placing: ArrayLike = PLACING) -> Check:
    """Concentric balls or rods. Only the lit half of the head is there, and rods have cyclic ends."""
    case = CURVED[name]
    radii = [shell[0] for shell in case["shells"]]
    is_rod = case["shape"] == "cylinder"
    centre = radii[0] + 2 + np.array(placing, float)
    extent = np.array([2 * radii[0] + 5, 6 if is_rod else 2 * radii[0] + 5, min(2 * radii[0] + 5, 70)])
    centre[1] = 3 if is_rod else centre[1]
    size = np.ceil(extent / voxel).astype(int)
    if from_labels:
        x, y, z = ((np.arange(size[axis]) + 0.5) * voxel - centre[axis] for axis in range(3))
        squares = x[:, None, None] ** 2 + (y[:, None] ** 2) * (not is_rod) + z**2
        shapes: Any = jdata(np.array([squares <= radius**2 for radius in radii]).sum(0, np.uint8))
    else:
        ends = {"C0": listed(centre - [0, 9, 0]), "C1": listed(centre + np.array([0, 9, 0]))}
        kind, place = ("Cylinder", ends) if is_rod else ("Sphere", {"O": listed(centre)})
        shapes = [{"Grid": {"Tag": 0, "Size": size.tolist()}}, {"Unit": "mm"}]
        shapes += [{kind: {"Tag": tag + 1, "R": radius, **place}} for tag, radius in enumerate(radii)]
    source: dict[str, Any] = {
        "Pos": [centre[0] + case.get("beam_offset_mm", 0), centre[1], -1],
        "Dir": [0, 0, 1],
    }
    if case["beam_radius_mm"] > 0:
        source |= {"Type": "disk", "Param1": [case["beam_radius_mm"]]}
    detectors = [
        {
            "Pos": listed(centre + radii[0] * np.array([np.sin(angle), 0, -np.cos(angle)])),
            "R": case["detector_radius_mm"],
        }
        for angle in np.array(case.get("detector_arcs_mm", [])) / radii[0]
    ]
    media = [[0, 0, 1, case["n_outside"]], *(shell[1:] for shell in case["shells"])]
    scene = scene_in_mm(media, shapes, source, [voxel] * 3, detectors)
    scene["Session"]["BCFlags"] = "_c__c_" if is_rod else "______"
    allowance = 0.005 if not from_labels else 0.04 * voxel
    expected = case["expected"]
    return Check(
        scene,
        lambda summary: (
            absorbed(summary, expected["absorbed_by_shell"], allowance)
            + specular(summary, expected["specular"][0], 3 * allowance)
            + received(summary, expected.get("detected", []), 3 * allowance)
        ),
    )


def slab_check(
    case: Json, shapes: Any, step: list[Any], top: ArrayLike, normal: ArrayLike, allowance: float
) -> Check:
    """Lit along its normal, with a detector over each face."""
    top, normal = np.array(top, float), np.array(normal, float)
    depth = sum(layer["thickness_mm"] for layer in case["layers"])
    media = [[0, 0, 1, case["n_outside"]]]
    media += [[layer["mua"], layer["mus"], layer["g"], case["n_inside"]] for layer in case["layers"]]
    detectors = [
        {
            "Pos": listed(top + normal * place),
            "Dir": listed(normal),
            "Size": [1e3 * depth] * 2,
            "R": depth / 100,
        }
        for place in (0, depth)
    ]
    source = {"Pos": listed(top - normal * depth / 3), "Dir": listed(normal)}
    expected = case["expected"]
    leaving = [expected["reflectance"] - expected["specular"], expected["transmittance"]]
    return Check(
        scene_in_mm(media, shapes, source, step, detectors),
        lambda summary: (
            absorbed(summary, expected["absorbed_by_layer"], allowance)
            + specular(summary, expected["specular"], allowance)
            + received(summary, leaving, allowance)
        ),
    )


def tilted_slab(name: str, towards: ArrayLike) -> Check:
    """Less than two voxels thick, so that one voxel may hold several of its layers."""
    case = SLABS[name]
    normal = np.array(towards) / np.linalg.norm(towards)
    depths = np.cumsum([0] + [layer["thickness_mm"] for layer in case["layers"]])
    voxel = float(depths[-1]) / 1.7
    top = (40 + np.array(PLACING)) * voxel
    shapes: list[Json] = [{"Grid": {"Tag": 0, "Size": [80] * 3}}, {"Unit": "mm"}]
    for tag, depth in zip([*range(1, len(depths)), 0], depths, strict=True):
        shapes.append({"UpperSpace": {"Tag": tag, "Coef": listed([*normal, normal @ top + depth])}})
    return slab_check(case, shapes, [voxel] * 3, top, normal, 0.005)


def uneven_slab(name: str, graded: bool) -> Check:
    """Between cyclic sides, in voxels of three sizes, or in slices that grow within each layer."""
    case = SLABS[name]
    voxel = case["voxel_mm"]
    slices: list[float] = []
    layers = []
    for tag, layer in enumerate(case["layers"]):
        weights = 1.8 ** np.arange(5) if graded else np.ones(2 * layer["voxels"])
        layers.append([len(slices) + 1, len(slices) + len(weights), tag + 1])
        slices += listed(weights / weights.sum() * layer["thickness_mm"])
    across = listed(np.array([3, 0.4, 1.3, 7]) * voxel) if graded else 3 * voxel
    step = [across, 1.7 * voxel, slices if graded else voxel / 2]
    shapes = [{"Grid": {"Tag": 1, "Size": [4, 5, len(slices)]}}, {"ZLayers": layers}]
    check = slab_check(case, shapes, step, [3.2 * voxel, 2 * voxel, 0], [0, 0, 1], 1e-4)
    check.scene["Session"]["BCFlags"] = "cc_cc_"
    check.scene["Domain"]["Surfaces"] = "voxels"
    return check


def split_voxels(name: str) -> Check:
    expected = SVMC[name]["expected"]

    def figures(summary: Json) -> list[Figure]:
        found = absorbed(summary, expected["by_label"], 0)
        for figure in found:
            figure.error = float(np.hypot(figure.error, expected["error"]))
        return found

    return Check(SVMC[name]["input"], figures)


def octahedron(radius: float) -> NDArray[np.float64]:
    """Its triangles face either way, which must not matter."""
    signs = np.array(np.meshgrid(*[[-1.0, 1.0]] * 3)).reshape(3, -1).T
    return np.array([np.diag(sign) * radius for sign in signs])


# Convex bodies about (6, 6, 6), each with its volume over its surface.
BODIES: dict[str, tuple[Json, float]] = {
    "ball": ({"Sphere": {"O": [6.2, 5.9, 6], "R": 4}}, 4 / 3),
    "ball within a voxel": ({"Sphere": {"O": [6.5, 6.45, 6.4], "R": 0.35}}, 0.35 / 3),
    "oblique rod": ({"Cylinder": {"C0": [5, 4, 4], "C1": [7, 8, 8], "R": 2}}, 0.75),
    "box": ({"Box": {"O": [3, 3.3, 4.5], "Size": [6, 5, 3]}}, 90 / 126),
    "octahedron": ({"Mesh": {"Data": jdata(octahedron(4) + 6)}}, 4 / 3**1.5),
}


def evenly_lit(name: str, step: tuple[float, float, float] = (1, 1, 1), mus: float = 1) -> Check:
    """The mean path in any convex body is then 4 n^2 V / S, whatever its scattering."""
    n = 1.4
    body, volume_per_surface = BODIES[name]
    size = [round(12 / edge) for edge in step]
    shapes = [{"Grid": {"Tag": 0, "Size": size}}, {"Unit": "mm"}]
    shapes += [{kind: {"Tag": 1, **keys}} for kind, keys in body.items()]
    # The six walls of a cube around the body are Lambertian.
    low, high = (6, 7) if "voxel" in name else (1.5, 10.5)
    axes = np.eye(3)
    walls = [(axis, side) for axis in range(3) for side in (0, 1)]
    source = {
        "Type": "planar",
        "Pos": [listed(low + axes[axis] * side * (high - low)) for axis, side in walls],
        "Dir": [[*listed(axes[axis] * (1 - 2 * side)), "-_Inf_"] for axis, side in walls],
        "Param1": [listed(axes[axis - 1] * (high - low)) for axis, _ in walls],
        "Param2": [listed(axes[axis - 2] * (high - low)) for axis, _ in walls],
    }
    media = [[0, 0, 1, 1], [0, mus, 0.5, n]]

    def figures(summary: Json) -> list[Figure]:
        [all_light] = summary["detectors"]
        entered = 1 - summary["energy"]["specular"] / incident(summary)
        path, error = (all_light[key] * entered for key in ("mean_path", "mean_path_error"))
        return [
            Figure("mean path", path, error, 4 * n**2 * volume_per_surface, 1e-3),
            Figure("light that leaves", all_light["signal"], 0, 1, 1e-5),
        ]

    return Check(scene_in_mm(media, shapes, source, list(step), [{"Pos": [6, 6, 6], "R": 20}]), figures)


TILTS = {"30 degrees": (0.5, 0, 0.75**0.5), "(1, 1, 1)": (1, 1, 1)}
# The others spread further than the box is wide, or are half spaces.
TILTED_SLABS = (
    "van-de-hulst",
    "clear-plate",
    "backscattering",
    "forward-peaked",
    "strong-absorber",
    "denser-outside",
    "three-layers",
)
