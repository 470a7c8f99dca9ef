"""Result.plot() draws the result's own numbers."""

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import mcsim
from program import changed
from small_runs import two_layers

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")


@pytest.fixture(autouse=True)
def drawn():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture(scope="module")
def result():
    scene = changed(two_layers(), Session={"DoseLevels": [10, 100]}, Domain={"Wavelengths": [700, 800, 900]})
    scene["Domain"]["Media"][1]["mua"] = [0.05, 0.1, 0.3]
    scene["Optode"]["Source"]["Power"] = 50
    scene["Optode"]["Camera"] = {"Dir": [0, 0, 1], "NA": 0.8}
    return mcsim.simulate(scene)


def test_a_slice_has_the_dose_and_its_lines(result):
    _, given = pyplot.subplots()
    ax = result.plot(ax=given, wavelength=790)
    mesh, lines = ax.collections
    assert ax is given
    assert np.array_equal(mesh.get_array().filled(0), result["dose/fluence"][1, :, 9])
    assert mesh.colorbar.ax.get_ylabel() == "Fluence rate (mW/cm²)"
    assert 10**lines.levels == pytest.approx([10, 100])
    assert (ax.get_title(), ax.get_xlim(), ax.get_ylabel()) == ("y = 4.75 mm, 800 nm", (0, 10), "z (mm)")


def test_error_bands_stay_on_a_logarithmic_axis(result):
    bands = result.plot("curves").collections
    assert min(path.vertices[:, 1].min() for band in bands for path in band.get_paths()) > 0


def test_a_gate_has_the_fluence(result):
    (mesh,) = result.plot(z=1.2, time=3e-11).collections
    assert np.array_equal(mesh.get_array().filled(0), result.fluence[0, 1, 2])


def test_the_other_subjects(result):
    image = result.plot("camera").collections[0].get_array()
    assert image.filled(0) == pytest.approx(result["camera/image"][0].sum(0))
    assert np.array_equal(
        result.plot("histogram").lines[0].get_xdata()[:50], result["dose/covering"][0, 0, :50]
    )
    assert np.array_equal(
        result.plot("curves", wavelength=900).lines[1].get_ydata(), result["detectors/curve"][2, 1]
    )
    assert np.array_equal(result.plot("spectrum").lines[1].get_ydata(), result["detectors/signal"][:, 1])


def test_what_cannot_be_drawn_is_named(result):
    with pytest.raises(ValueError, match="source: cannot be chosen here"):
        result.plot(source=2)
    with pytest.raises(ValueError, match="give one of slice, camera"):
        result.plot("fluence")
    with pytest.raises(ValueError, match=r"that needs Optode\.Camera"):
        mcsim.simulate(two_layers(), photons=10).plot("camera")
