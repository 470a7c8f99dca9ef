"""Our files, read by other people's readers."""

import base64
import json

import bjdata
import h5py
import jdata
import lz4.block
import nibabel
import numpy as np
import pmcx
import pytest
import xarray
from PIL import Image

from small_runs import GATE_SECONDS, GATES, MUA, PHOTONS, SIZE, VOXEL_MM, simulate, two_layers

EVERY_COLUMN = ("-w", "dspmxvw", "-q", "1")


@pytest.fixture(scope="module")
def h5_path(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("h5"), "--plot", *EVERY_COLUMN) / "run.h5"


@pytest.fixture(scope="module")
def h5(h5_path):
    with h5py.File(h5_path) as file:
        yield file


@pytest.fixture(scope="module")
def flux(h5):
    """MCX's default quantity in MCX's order: [x, y, z, gate]."""
    return h5["fluence"][:].T / GATE_SECONDS


def test_h5py_reads_a_fluence_that_accounts_for_the_absorbed_light(h5):
    assert h5.attrs["format"] == "mcsim"
    assert h5["fluence"].shape == (GATES, *SIZE[::-1])
    by_depth = h5["fluence"][:].sum(axis=(0, 2, 3), dtype=float) * VOXEL_MM**3
    absorbed = MUA[0] * by_depth[:4].sum() + MUA[1] * by_depth[4:].sum()
    assert absorbed == pytest.approx(json.loads(h5["summary"][()])["energy"]["absorbed"], rel=1e-4)
    assert json.loads(h5["input"][()])["Session"]["Photons"] == PHOTONS


def test_every_dataset_has_units(h5):
    names = []
    h5.visit(names.append)
    assert [
        name for name in names if isinstance(h5[name], h5py.Dataset) and not h5[name].attrs["units"]
    ] == []


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_finds_named_coordinates(h5_path, h5, engine):
    with xarray.open_dataset(h5_path, engine=engine) as run:
        assert run.fluence.dims == ("time", "z", "y", "x")
        assert run.fluence.units == "1/mm^2"
        assert run.fluence.sel(x=3.25, y=4.75, z=0.25)[0] == h5["fluence"][:].max()
    with xarray.open_dataset(h5_path, engine=engine, group="detected") as detected:
        assert detected.path.dims == ("record", "medium")
        np.testing.assert_array_equal(detected.weight, h5["detected/weight"])


@pytest.mark.parametrize("ending", ["nii", "hdr"])
def test_nibabel_reads_nifti(tmp_path, flux, ending):
    image = nibabel.load(simulate(tmp_path, "-F", ending) / f"run.{ending}")
    np.testing.assert_allclose(image.get_fdata(), flux, rtol=1e-6)
    np.testing.assert_allclose(image.header.get_zooms(), [VOXEL_MM] * 3 + [GATE_SECONDS * 1e6], rtol=1e-6)
    assert image.header.get_xyzt_units() == ("mm", "usec")


def test_the_orientation_of_a_nifti_volume_carries_through(tmp_path):
    affine = np.array([[-VOXEL_MM, 0, 0, 30], [0, 0, VOXEL_MM, -20], [0, VOXEL_MM, 0, 10], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(np.ones(SIZE, np.uint8), affine), tmp_path / "block.nii")
    scene = two_layers()
    del scene["Shapes"]
    scene["Domain"]["VolumeFile"] = "block.nii"
    np.testing.assert_allclose(
        nibabel.load(simulate(tmp_path, "-F", "nii", scene=scene) / "run.nii").affine, affine
    )


@pytest.mark.parametrize("ending", ["jnii", "bnii"])
@pytest.mark.parametrize("codec", ["zlib", "gzip", "lzma", "base64"])
def test_jdata_reads_jnifti(tmp_path, flux, ending, codec):
    document = jdata.load(str(simulate(tmp_path, "-F", ending, "-Z", codec) / f"run.{ending}"))
    assert list(document["NIFTIHeader"]["Dim"]) == [*SIZE, GATES, 1]
    np.testing.assert_allclose(document["NIFTIData"][..., 0], flux, rtol=1e-6)


def test_bjdata_reads_the_same_tree_as_json(tmp_path, flux):
    text = json.loads((simulate(tmp_path, "-F", "jnii", "-Z", "lz4") / "run.jnii").read_text())
    binary = bjdata.loadb((simulate(tmp_path, "-F", "bnii", "-Z", "lz4") / "run.bnii").read_bytes())
    assert binary["NIFTIHeader"] == text["NIFTIHeader"]
    block = bytes(binary["NIFTIData"]["_ArrayZipData_"])
    assert block == base64.b64decode(text["NIFTIData"]["_ArrayZipData_"])
    values = np.frombuffer(lz4.block.decompress(block, 4 * flux.size), np.float32)
    np.testing.assert_allclose(values, flux.ravel("F"), rtol=1e-6)


def test_pmcx_reads_mc2(tmp_path, flux):
    volume = pmcx.loadmc2(str(simulate(tmp_path, "-F", "mc2") / "run.mc2"), [*SIZE, GATES])
    np.testing.assert_allclose(volume, flux, rtol=1e-6)


def test_pmcx_reads_mch(tmp_path):
    # pmcx 0.8.1 reads the column mask backwards, and so scales the wrong columns by the voxel size.
    scene = two_layers()
    scene["Domain"]["LengthUnit"] = 1
    for output_format in ("mc2", "h5"):
        simulate(tmp_path, "-F", output_format, *EVERY_COLUMN, scene=scene)
    rows, header, seeds = pmcx.loadmch(str(tmp_path / "run.mch"))
    with h5py.File(tmp_path / "run.h5") as file:
        detected = {name: dataset[:] for name, dataset in file["detected"].items()}
    assert header["totalphoton"] == PHOTONS
    assert header["savedphoton"] == len(detected["weight"]) > 100
    np.testing.assert_array_equal(rows[:, 0], detected["detector"])
    np.testing.assert_allclose(rows[:, 13] * np.exp(-rows[:, 3:5] @ MUA), detected["weight"], rtol=1e-4)
    np.testing.assert_allclose(rows[:, 7:10], detected["position"], atol=1e-5)
    np.testing.assert_array_equal(seeds, detected["seed"])


def test_jdata_reads_detected_photons(tmp_path, h5):
    document = jdata.load(str(simulate(tmp_path, "-F", "jnii", *EVERY_COLUMN) / "run_detp.jdat"))["MCXData"]
    photons, detected = document["PhotonData"], h5["detected"]
    assert document["Info"]["SavedPhoton"] == len(detected["weight"])
    np.testing.assert_array_equal(photons["detid"][:, 0], detected["detector"])
    np.testing.assert_array_equal(photons["nscat"], detected["scatterings"])
    np.testing.assert_allclose(photons["ppath"] * VOXEL_MM, detected["path"], rtol=1e-6)
    np.testing.assert_allclose(photons["v"], detected["direction"], atol=1e-6)
    np.testing.assert_array_equal(photons["seed"], detected["seed"])


def test_jdata_reads_trajectories(tmp_path):
    simulate(tmp_path, "-F", "jnii", "-n", "10", "-D", "M")
    points = jdata.load(str(tmp_path / "run_traj.jdat"))["MCXData"]["Trajectory"]
    numbers, launches = np.unique(points["photonid"], return_index=True)
    assert len(numbers) == 10
    np.testing.assert_allclose(points["p"][launches], [[6.5, 9.5, 0]] * 10, atol=1e-5)
    np.testing.assert_allclose(points["w0"][launches], 1)


def test_jdata_reads_the_mask(tmp_path):
    mask = jdata.load(str(simulate(tmp_path, "-M", "1") / "run_vol.jnii"))["NIFTIData"]
    assert mask.shape == SIZE
    assert list(mask[10, 9, [0, 1, 4]]) == [2**31 + 1, 1, 2]


def test_pillow_reads_the_picture(h5_path):
    with Image.open(h5_path.with_suffix(".png")) as picture:
        colours = {colour for _, colour in picture.getcolors(picture.width * picture.height)}
    brightest, source, detector = (0xFC, 0xFF, 0xA4), (0x19, 0xC8, 0xFF), (0x3D, 0xDC, 0x68)
    assert {brightest, source, detector} <= colours
