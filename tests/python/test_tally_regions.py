"""A tally of less than every voxel holds exactly the sums of the whole one."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from program import Result, changed, refusal, result_of, run
from small_runs import VOXEL_MM, two_layers

SCENE = changed(two_layers(), Session={"OutputType": "J"}, Domain={"Surfaces": "smooth"})
SCENE["Shapes"].append({"Sphere": {"Tag": 0, "O": [9, 8, 4], "R": 2.2}})
SCENE["Optode"]["Source"]["Power"] = 10


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return result_of(tmp_path_factory.mktemp("whole"), SCENE)


def with_tally(folder, *flags, **keys):
    return result_of(folder, changed(SCENE, Session={"Tally": keys}), *flags)


def assert_sums(result, whole, add_up):
    """`add_up` takes the last three axes from voxels to bins."""
    tissue = whole["tissue_fraction"].astype(float) * VOXEL_MM**3
    assert result["tissue_fraction"] * result["bin_volume"] == pytest.approx(add_up(tissue), rel=1e-5)
    for name in ("fluence", "dose/fluence", "dose/absorbed"):
        assert result[name] * add_up(tissue) == pytest.approx(add_up(whole[name] * tissue), rel=1e-4)
    assert result["jacobian/mua"] == pytest.approx(add_up(whole["jacobian/mua"]), rel=1e-4)
    assert result["media/absorbed"] == pytest.approx(whole["media/absorbed"], rel=1e-5)


def test_a_box_in_coarser_bins(tmp_path, whole):
    def add_up(values):
        values = values[..., 1:8, 4:16, 2:12]
        for axis, width in ((-3, 3), (-2, 1), (-1, 4)):
            values = np.add.reduceat(values, np.arange(0, values.shape[axis], width), axis)
        return values

    result = with_tally(tmp_path, Box=[2, 4, 1, 12, 16, 8], Bin=[4, 1, 3])
    assert_sums(result, whole, add_up)
    assert (list(result["x"]), list(result["step/x"])) == ([2, 4, 5.5], [2, 2, 1])
    in_mm = with_tally(tmp_path, Box=[0.9, 2.1, 0.5, 6.2, 99, 4], Bin=[4, 1, 3], Unit="mm")
    assert np.array_equal(in_mm["fluence"], result["fluence"])


def test_radius_and_depth_about_the_beam(tmp_path, whole):
    result = with_tally(tmp_path, RingWidth=0.8)
    y, x = np.meshgrid(whole["y"] - 9.5 * VOXEL_MM, whole["x"] - 6.5 * VOXEL_MM, indexing="ij")
    rings = ((np.hypot(x, y) + 1e-9) // 0.8)[..., None] == np.arange(5)
    assert_sums(result, whole, lambda values: np.einsum("...yx,yxr->...r", values, rings))
    assert result["radius"] == pytest.approx([0.4, 1.2, 2, 2.8, 3.6])


def test_a_precision_is_met_in_bins(tmp_path):
    for subject in ("volume", "label:2"):
        flags = ["--until-error", "20%", "--error-of", subject]
        assert with_tally(tmp_path, *flags, Bin=4).summary["until_error"]["reached"]


def test_formats_with_one_voxel_size_refuse_bins(tmp_path):
    binned = changed(SCENE, Session={"Tally": {"Bin": 2}})
    assert "-F jnii cannot hold the bins of Session.Tally" in refusal(tmp_path, "-f", binned, "-F", "jnii")


def test_absorption_by_medium_is_there_without_a_volume(tmp_path, whole):
    result = result_of(tmp_path, SCENE, "-S", 0)
    assert result["media/absorbed"] == pytest.approx(whole["media/absorbed"], rel=1e-5)
    assert result["media/absorbed_error"] == pytest.approx(whole["media/absorbed_error"], rel=0.7)
    assert result.summary["media"][0]["absorbed_mw"] == pytest.approx(
        whole.summary["media"][0]["absorbed_mw"], rel=1e-5
    )


def test_a_file_that_never_summed_them_gets_none_from_later_photons(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "data/version1_no_volume.h5", tmp_path / "old.h5")
    run(tmp_path, "resume", "old.h5", "-n", 3000)
    resumed, fresh = Result(tmp_path / "old.h5"), result_of(tmp_path, "old.h5")
    assert resumed.summary["energy"] == fresh.summary["energy"]
    assert "media" in fresh.summary
    assert "media" not in resumed.summary
    assert "media/absorbed" not in resumed
