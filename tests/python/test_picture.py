"""What `mcsim check` prints and draws."""

import json
import re
import subprocess

import nibabel
import numpy as np
import pytest
from PIL import Image

from small_runs import PROGRAM
from view_scenes import BALL_MM, VESSEL_MM, graded_ball

COLOURS = {1: 0xD9A38A, 2: 0xE8D9A0, 3: 0x7FB2D9, "detector": 0x3DDC68}
LEFT, TOP, LONGEST_SIDE = 94, 124, 480  # of the first panel, in pixels


def check(folder, scene):
    """The text, and the picture as 0xRRGGBB."""
    (folder / "scene.json").write_text(json.dumps(scene))
    command = [PROGRAM, "check", "-f", "scene.json", "--plot"]
    text = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return text, np.array(Image.open(folder / "run.png")) @ [1 << 16, 1 << 8, 1]


def in_first_panel(picture, what, size_mm):
    """The pixels of one colour, in mm from the panel's lower left corner. Its width is the longest side."""
    scale = LONGEST_SIDE / size_mm[0]
    panel = picture[TOP : TOP + round(scale * size_mm[1]), LEFT : LEFT + LONGEST_SIDE]
    rows, columns = np.nonzero(panel[::-1] == COLOURS[what])
    return (np.array([columns, rows]) + 0.5) / scale


def test_check_gives_true_sizes_and_volumes(tmp_path):
    text, _ = check(tmp_path, graded_ball())
    assert "20 x 20 x 15 mm: 20 x 10 x 19 voxels of 1 x 2 x (0.25 to 2) mm" in text
    assert re.search(r"surfaces +smooth, cutting [1-9]\d+ voxels", text)
    volumes = [float(volume) for volume in re.findall(r"(\S+) mm\^3", text)]
    assert sum(volumes) == pytest.approx(20 * 20 * 15, rel=1e-5)
    assert volumes[2:] == pytest.approx([4 / 3 * np.pi * BALL_MM**3, np.pi * VESSEL_MM**2 * 12], rel=0.01)
    assert re.search(r"medium 3 .*\(0 voxels and parts of 2\d\)", text)


@pytest.mark.parametrize(
    ("tally", "words"),
    [
        ({"Bin": [2, 1, 3]}, "10 x 10 x 7 bins of 2 x 1 x 3 voxels\n"),
        ({"Box": [4, 2, 0, 17, 8, 16]}, "13 x 6 x 16 voxels, in the box from (4, 4, 0) to (17, 16, 9) mm"),
        ({"RingWidth": 2}, "5 rings of 2 mm about the beam through (10.2, 10.3, "),
    ],
)
def test_check_tells_of_the_tally(tmp_path, tally, words):
    assert words in check(tmp_path, graded_ball(tally))[0]


def test_a_graded_grid_is_drawn_to_scale_by_its_true_surfaces(tmp_path):
    _, picture = check(tmp_path, graded_ball())
    x, z = in_first_panel(picture, 2, (20, 15))
    assert np.hypot(x - 10, z - 9).max() == pytest.approx(BALL_MM, abs=0.05)
    assert [np.ptp(x), np.ptp(z)] == pytest.approx([2 * BALL_MM] * 2, abs=0.15)
    _, z = in_first_panel(picture, 3, (20, 15))
    assert [z.min(), z.max()] == pytest.approx([3.6 - VESSEL_MM, 3.6 + VESSEL_MM], abs=0.1)
    assert in_first_panel(picture, "detector", (20, 15)).mean(axis=1) == pytest.approx([15, 2], abs=0.1)
    legend = picture[:, -300:]
    assert (legend == COLOURS[3]).sum() == 20 * 20


@pytest.mark.parametrize(("order", "signs"), [((0, 1, 2), (1, 1, -1)), ((2, 0, 1), (-1, -1, 1))])
def test_a_nifti_volume_is_drawn_in_its_own_frame(tmp_path, order, signs):
    labels = np.ones((20, 10, 8), np.uint8)
    labels[16:, :, 6:] = 2  # at the top right, where x is 16 to 20 mm and z is 12 to 16 mm
    image = nibabel.Nifti1Image(labels, np.diag([1.0, 1, 2, 1]))
    nibabel.save(image.as_reoriented(np.array([order, signs]).T), tmp_path / "turned.nii")
    scene = graded_ball()
    del scene["Shapes"]
    scene["Domain"] = {"Media": scene["Domain"]["Media"], "VolumeFile": "turned.nii"}
    scene["Optode"] = {"Unit": "mm", "Source": {"Pos": [5, 5, -3], "Dir": [0, 0, 1]}}
    x, z = in_first_panel(check(tmp_path, scene)[1], 2, (20, 16))
    assert [x.min(), x.max(), z.min(), z.max()] == pytest.approx([16, 20, 12, 16], abs=0.1)
