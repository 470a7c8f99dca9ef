"""A scene in mm means the same however its volume is stored."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mcsim
from program import AIR, box, changed, run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")

AXES = [
    np.eye(3),
    np.diag([-1, 1, 1]),
    np.diag([1, 1, -1]),
    np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]),
    np.array([[0, 1, 0], [0, 0, -1], [1, 0, 0]]),
]
OBLIQUE = Rotation.from_euler("xz", [10, 30], degrees=True).as_matrix()


def clear_cube(axes, source):
    """Of 21 voxels, with the middle one's centre at the origin."""
    scene = box([21] * 3, [AIR, AIR], {"Pos": [0, 0, 0]} | source, photons=2000)
    frame = np.c_[axes, -axes @ [10, 10, 10]].tolist()
    return changed(scene, Domain={"Frame": frame}, Optode={"Unit": "mm"})


@pytest.mark.parametrize("axes", [*AXES, OBLIQUE])
@pytest.mark.parametrize(
    ("direction", "zero", "quarter"),
    [
        ([0, 0, 1], [1, 0, 0], [0, 1, 0]),
        ([0, 0, -1], [1, 0, 0], [0, 1, 0]),
        ([0, 1, 0], [0, 0, -1], [-1, 0, 0]),
    ],
)
def test_a_sector_keeps_its_angles(axes, direction, zero, quarter):
    scene = clear_cube(axes, {"Type": "ring", "Dir": direction, "Param1": [4, 2, 0.3, 1.2]})
    result = mcsim.simulate(changed(scene, Session={"BCFlags": "______111111", "SaveDataMask": "DX"}))
    exits = result.detected["position"]
    angles = np.arctan2(exits @ quarter, exits @ zero)
    assert (angles.min(), angles.max()) == pytest.approx((0.3, 1.2), abs=0.01)
    assert mcsim.simulate(result.input).summary["tally_hash"] == result.summary["tally_hash"]


@pytest.mark.parametrize("axes", AXES)
def test_shapes_whose_faces_pass_through_centres_keep_their_volumes(axes):
    scene = clear_cube(axes, {"Power": 1})
    shapes = [
        {"Unit": "mm"},
        {"Box": {"Tag": 2, "O": [-3, -4, 1], "Size": [8, 5, 2]}},
        {"ZLayers": [[-6, -4, 2]]},
    ]
    result = mcsim.simulate(changed(scene, Shapes=scene["Shapes"] + shapes))
    assert result["dose/volume"][1] == 8 * 5 * 2 + 21 * 21 * 2


@pytest.mark.parametrize("axes", [*AXES, OBLIQUE])
def test_a_tally_has_every_centre_in_its_box(axes):
    half = np.array([5.2, 4.2, 1.2])
    scene = changed(clear_cube(axes, {}), Session={"Tally": {"Box": [*-half, *half], "Unit": "mm"}})
    result = mcsim.simulate(scene)
    indices = np.indices([21] * 3).reshape(3, -1).T
    held = indices[np.all(abs((indices - 10) @ axes.T) <= half, axis=1)]
    first, end = np.reshape(result.input["Session"]["Tally"]["Box"], (2, 3))
    assert np.all((first <= held) & (held < end))
    assert any("oblique" in warning for warning in result.summary["warnings"]) == (axes is OBLIQUE)
    assert axes is OBLIQUE or np.prod(end - first) == len(held)


def test_a_block_of_cells_says_that_it_follows_the_grid(tmp_path):
    source = {
        "Type": "pattern3d",
        "Param1": [2, 1, 1],
        "Pattern": {"Data": [1, 2], "Nx": 2, "Ny": 1, "Nz": 1},
    }
    assert "grid's own axes" not in run(tmp_path, "check", "-f", clear_cube(AXES[0], source)).stderr
    assert "grid's own axes" in run(tmp_path, "check", "-f", clear_cube(AXES[1], source)).stderr
