"""Light at true surfaces and in uneven voxels, against independent answers."""

import itertools
import json
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest

import mcsim
from program import SIGMAS, Result, assert_same_bits, changed, refusal, result_of, run

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import surface_scenes as scenes

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")
# A detector that takes all light, so that most scenes share a kernel.
EVERYWHERE = {"Pos": [0, 0, 0], "R": 1000}


def assert_holds(check, photons=60_000, **options):
    scene = changed(check.scene, Session={"DoSaveVolume": False})
    figures = check.figures(mcsim.simulate(scene, photons=photons, **options).summary)
    assert figures
    assert [figure for figure in figures if not figure.holds] == []


@pytest.mark.parametrize("from_labels", [False, True])
@pytest.mark.parametrize("name", ["glass-ball", "ball-with-bubble", "tube-in-water"])
def test_curved_bodies(name, from_labels):
    assert_holds(scenes.curved(name, from_labels=from_labels), 200_000)


def test_far_detectors_on_a_smooth_head_when_guided():
    check = scenes.curved("head")
    changes = {"Session.DoSaveVolume": False, "Domain.Surfaces": "voxels"}
    summary = mcsim.simulate(check.scene, changes, guide=True, surfaces="smooth", photons=60_000).summary
    signals = [figure for figure in check.figures(summary) if "detector" in figure.name]
    assert [figure.holds for figure in signals] == [True] * 4


@pytest.mark.parametrize("tilt", scenes.TILTS)
@pytest.mark.parametrize("name", ["clear-plate", "backscattering", "three-layers"])
def test_tilted_slabs(name, tilt):
    assert_holds(scenes.tilted_slab(name, scenes.TILTS[tilt]))


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("name", ["van-de-hulst", "clear-plate", "thin-trapping", "three-layers"])
def test_slabs_in_uneven_voxels(name, graded):
    assert_holds(scenes.uneven_slab(name, graded))


@pytest.mark.parametrize("name", scenes.SVMC)
def test_split_voxels(name):
    assert_holds(scenes.split_voxels(name), 200_000)


@pytest.mark.parametrize("name", scenes.BODIES)
def test_the_mean_path_in_a_convex_body(name):
    assert_holds(scenes.evenly_lit(name, (0.5, 1, 2)))


def clear_scene(shapes, media, position, direction=(0, 0, 1), size=(12, 12, 16)):
    shapes = [{"Grid": {"Tag": 1, "Size": size}}, *shapes]
    source = {"Pos": list(position), "Dir": list(direction)}
    scene = scenes.scene_in_mm([[0, 0, 1, 1], *media], shapes, source, [1, 1, 1], [EVERYWHERE])
    return changed(scene, Session={"MaxDetPhoton": 10**6, "SaveDataMask": "DPXV", "OutputType": "E"})


@pytest.mark.parametrize("height", [0.01, 1.0, 2.5])
def test_a_ball_lens_focuses_where_ray_optics_says(height):
    radius, n = 4, 1.5
    lens = {"Sphere": {"Tag": 2, "O": [6, 6, 6], "R": radius}}
    scene = clear_scene([lens], [[0, 0, 0, 1], [0, 0, 0, n]], (6 + 0.6 * height, 6 + 0.8 * height, 0))
    rays = mcsim.simulate(scene, photons=200).detected
    position, direction = (np.median(rays[key], 0) for key in ("position", "direction"))
    focus = position[2] - (position[1] - 6) * direction[2] / direction[1] - 6
    turn = 2 * (np.arcsin(height / radius) - np.arcsin(height / radius / n))
    assert focus == pytest.approx(height / np.sin(turn), rel=1e-3)


# They overlap, touch and share planes, and their corners are on the voxels'.
CROWD = [
    {"Box": {"Tag": 2, "O": [1, 1, 1.5], "Size": [3, 3.5, 2]}},
    {"Sphere": {"Tag": 3, "O": [3, 3, 3.5], "R": 1.5}},
    {"Mesh": {"Tag": 2, "Data": scenes.jdata(scenes.octahedron(1) + np.array([4, 4, 5]))}},
    {"Cylinder": {"Tag": 3, "C0": [5, 0, 3.5], "C1": [5, 6, 3.5], "R": 0.5}},
]
INDICES = np.array([1.0, 1.5, 1.3])


def test_light_fills_three_media_as_n_squared():
    """In a box of mirrors, any leak or trap at their junctions would upset that balance."""
    mua = 1e-4
    scene = clear_scene(CROWD, [[mua, 2, 0, n] for n in INDICES], (3, 3, 3.5), size=(6, 6, 7))
    scene = changed(scene, Session={"BCFlags": "mmmmmm"}, Forward={"T1": 2e-8, "Dt": 2e-8})
    result = mcsim.simulate(scene, photons=1000)
    points = np.random.default_rng(1).uniform(0, [6, 6, 7], (2_000_000, 3))
    labels = np.zeros(len(points), int)
    labels[np.all((points > [1, 1, 1.5]) & (points < [4, 4.5, 3.5]), 1)] = 1
    labels[np.linalg.norm(points - [3, 3, 3.5], axis=1) < 1.5] = 2
    labels[abs(points - [4, 4, 5]).sum(1) < 1] = 1
    labels[np.hypot(points[:, 0] - 5, points[:, 2] - 3.5) < 0.5] = 2
    expected = np.bincount(labels) * INDICES**2
    absorbed, error = (
        result[name] / result["media/absorbed"].sum() for name in ("media/absorbed", "media/absorbed_error")
    )
    assert result.energy["escaped"] == 0
    assert np.all(abs(absorbed - expected / expected.sum()) < SIGMAS * error + 0.015 * absorbed)
    assert result["absorbed_energy"].sum() == pytest.approx(result["media/absorbed"].sum(), rel=1e-5)


@pytest.mark.parametrize("direction", [(0, 0, 1), (1, 0, 0), (1, 0, 1), (1, 1, 1)])
def test_rays_through_corners_and_along_surfaces_get_out(direction):
    for point in itertools.product((3, 4, 4.5), (3, 4), (2, 3.5, 5)):
        start = np.array(point) - np.array(direction) * 20.0
        scene = clear_scene(CROWD, [[0, 0, 0, n] for n in INDICES], start, direction, (6, 6, 7))
        assert mcsim.simulate(scene, photons=50).energy["escaped"] > 0.85, point


def test_no_light_leaks_from_a_tilted_guide():
    """Its walls reflect totally, and it ends in an absorber."""
    axis = np.array([0.3, 0.2, 1]) / np.linalg.norm([0.3, 0.2, 1])
    ends = {"C0": [3, 4, 1], "C1": list(np.array([3, 4, 1]) + 30 * axis), "R": 1}
    shapes = [
        {"Grid": {"Tag": 0, "Size": [12, 12, 16]}},
        {"Cylinder": {"Tag": 1, **ends}},
        {"ZLayers": [14, 16, 2]},
    ]
    scene = clear_scene(shapes, [[0, 0, 0, 1.5], [50, 0, 0, 1.5]], np.array([3.5, 4, 1]) + axis, axis)
    scene["Optode"]["Source"] |= {"Type": "cone", "Param1": [0.8]}
    assert mcsim.simulate(scene, photons=50_000).energy["escaped"] < 1e-9


def test_fluence_in_a_cut_voxel_is_the_mean_over_its_tissue():
    mua, top = 0.5, 2.7
    layers = {"Unit": "mm", "ZLayers": [[0, top, 0], [3.2, 3.26, 2]]}
    result = mcsim.simulate(clear_scene([layers], [[mua, 0, 0, 1], [4, 0, 0, 1]], (6.5, 6.5, 0)), photons=100)
    assert result["tissue_fraction"][:5, 6, 6] == pytest.approx([0, 0, 0.3, 1, 1])
    assert result.fluence[0, 2, 6, 6] == pytest.approx(-np.expm1(-mua * 0.3) / mua / 0.3, rel=1e-4)
    depths = np.cumsum([0, 0.3 * mua, 0.2 * mua, 0.06 * 4, 0.74 * mua])
    assert result["absorbed_energy"][0, 3, 6, 6] == pytest.approx(
        np.exp(-depths[1]) - np.exp(-depths[4]), rel=1e-4
    )
    assert result["media/absorbed"][1] == pytest.approx(np.exp(-depths[2]) - np.exp(-depths[3]), rel=1e-3)


def test_split_voxels_from_pmcx_are_means_over_the_whole_cube():
    volume = np.zeros((8, 4, 4, 6), np.uint8)
    volume[0, :, :, 3:] = 1
    volume[:, 1, 1, 2] = [0, 1, 128, 128, 153, 128, 128, 255]
    cfg = {
        "vol": volume,
        "prop": [[0, 0, 1, 1], [0.5, 0, 1, 1]],
        "srcpos": [1.5, 1.5, 0],
        "srcdir": [0, 0, 1],
    }
    cfg |= {"issrcfrom0": 1, "nphoton": 100, "tend": 1e-9, "tstep": 1e-9, "outputtype": "fluence"}
    assert mcsim.run(cfg)["flux"][1, 1, 2, 0] == pytest.approx(-np.expm1(-0.5 * 0.4) / 0.5, rel=1e-3)


def test_a_scan_in_clinical_voxels_carries_them_to_the_output(tmp_path):
    affine = np.array([[-0.5, 0, 0, 10], [0, 0.5, 0, -3], [0, 0, 2, 7], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(np.ones((6, 7, 5), np.uint8), affine), tmp_path / "scan.nii.gz")
    scene = {
        "Session": {"Photons": 100, "RNGSeed": 1, "OutputType": "F"},
        "Domain": {"VolumeFile": "scan.nii.gz", "Media": [[0, 0, 1, 1], [0.1, 0, 1, 1]]},
        "Optode": {"Unit": "mm", "Source": {"Pos": [9, -2, 0], "Dir": [0, 0, 1], "Power": 1}},
    }
    result = result_of(tmp_path, scene)
    expected = -np.diff(np.exp(-0.1 * 2 * np.arange(6))) / 0.1 / (0.5 * 0.5 * 2)
    assert result["fluence"][0, :, 2, 2] == pytest.approx(expected, rel=1e-5)
    assert result["escape/z+"][0, 2, 2] == pytest.approx(np.exp(-1) / 0.25, rel=1e-5)
    assert result["dose/fluence_by_depth"] == pytest.approx(100 * expected, rel=1e-5)
    assert (list(result["z"]), list(result["depth"])) == ([7, 9, 11, 13, 15], [1, 3, 5, 7, 9])
    run(tmp_path, "-f", scene, "-s", "out", "-F", "nii")
    image = nibabel.load(tmp_path / "out.nii")
    assert np.array_equal(image.affine, affine)
    assert image.get_fdata()[2, 2, :, 0] == pytest.approx(expected, rel=1e-5)

    graded = changed(scene, Domain={"Step": [0.5, 0.5, [0.06, 1, 1, 2, 4]]})
    graded["Optode"]["Source"]["Pos"] = [1, 1, -1]
    assert result_of(tmp_path, graded, name="graded")["z"] == pytest.approx([0.03, 0.56, 1.56, 3.06, 6.06])
    assert "-F nii cannot hold slices of different thicknesses" in refusal(
        tmp_path, "-f", graded, "-F", "nii"
    )


def test_a_smooth_run_resumes_without_its_mesh_file(tmp_path):
    triangles = scenes.octahedron(4) + 6
    facets = ("facet\n" + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners) for corners in triangles)
    (tmp_path / "body.stl").write_text("solid\n" + "".join(facets))
    scene = clear_scene(
        [{"Mesh": {"Tag": 2, "File": "body.stl"}}], [[0.1, 1, 0, 1], [0.2, 2, 0, 1.4]], (6, 5, 0)
    )
    whole = result_of(tmp_path, scene, "-n", 4000, name="whole")
    run(tmp_path, "-f", json.dumps(scene), "-n", 1500, "-s", "part")
    (tmp_path / "body.stl").unlink()
    run(tmp_path, "resume", "part.h5", "-n", 4000)
    assert_same_bits(Result(tmp_path / "part.h5"), whole)


def test_no_photon_sticks_where_three_media_meet():
    """Two thin rods overlap in air, so that much of the light is totally reflected near their seams."""
    rods = [
        {"Cylinder": {"Tag": tag, "C0": [1.4, 1.5, z], "C1": [1.6, y, z], "R": 0.02}}
        for tag, y, z in ((1, 1.503, 1.505), (2, 1.5, 1.495))
    ]
    shapes = [{"Grid": {"Tag": 0, "Size": [3, 3, 3]}}, *rods]
    scene = clear_scene(shapes, [[0, 20, 0, 1.8], [0, 20, 0, 2.6]], (1.5, 1.5, 1.5), size=(3, 3, 3))
    assert mcsim.simulate(scene, photons=100_000).energy["escaped"] == pytest.approx(1)
