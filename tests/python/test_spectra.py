"""Tissue by its contents, and tables in files."""

import json

import numpy as np
import pytest

from program import box, changed, refusal, run

# Molar extinction in 1/(cm mol/l) by Prahl's table, and absorption in 1/cm by Hale and Querry's.
HAEMOGLOBIN = {
    420: (480360, 407560),
    532: (43876, 40584),
    660: (319.6, 3226.56),
    800: (816, 761.72),
    940: (1214, 693.44),
}
WATER = {500: 0.00025, 700: 0.006, 800: 0.02, 970: 0.45, 1440: 28.8}


def scene_with(mua, wavelengths):
    scene = box([4, 4, 4], [{"mua": mua, "mus": 1, "g": 0, "n": 1}], {"Pos": [2, 2, 0]})
    return changed(scene, Domain={"Wavelengths": list(wavelengths)})


def resolved(folder, scene):
    return json.loads(run(folder, "-f", scene, "--dumpjson", "-").stdout)["Domain"]["Media"][1]["mua"]


def test_whole_blood_and_water_agree_with_their_tables(tmp_path):
    oxy, deoxy = np.transpose(list(HAEMOGLOBIN.values())) * 2.303 * 150 / 64_500 / 10
    for saturation in (1, 0, 0.7):
        mua = resolved(tmp_path, scene_with({"Blood": 1, "SO2": saturation}, HAEMOGLOBIN))
        assert mua == pytest.approx(saturation * oxy + (1 - saturation) * deoxy, rel=1e-3)
    assert resolved(tmp_path, scene_with({"Water": 1}, WATER)) == pytest.approx(
        np.array([*WATER.values()]) / 10
    )


def test_contents_add_up_at_a_single_wavelength(tmp_path):
    contents = {
        "Blood": 0.002,
        "SO2": 1,
        "Hemoglobin": 120,
        "Water": 0.65,
        "Fat": 0.1,
        "Melanin": 0.03,
        "Rest": 0.01,
    }
    scene = scene_with(contents, [])
    scene["Optode"]["Source"]["WaveLength"] = 930
    blood = 1222 * 2.303 * 120 / 64_500 / 10
    expected = 0.002 * blood + 0.65 * 0.017296 + 0.1 * 0.0131 + 0.03 * 6.6e10 * 930**-3.33 + 0.01
    assert resolved(tmp_path, scene) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("mua", "wavelengths", "message"),
    [
        ({"Blood": 0.1, "SO2": 0.7}, [800, 1064], "Blood: its spectrum covers 250 to 1000 nm, but not 1064"),
        ({"Fat": 0.1}, [400], "Fat: its spectrum covers 429 to 1098 nm"),
        ({"Water": 0.1}, [0.8], "Water: its spectrum covers 200 to 2600 nm"),
        ({"Blood": 0.1, "SO2": 70}, [800], "write 70 % as 0.7"),
        ({"Blood": 0.1}, [800], "SO2: is missing"),
        ({"SO2": 0.5}, [800], "Blood: is missing"),
        ({"Blood": 0.1, "SO2": 1, "Hemoglobin": 15}, [800], "15 g/dl is 150"),
        ({"Water": 0.1, "Value": 3}, [800], "cannot stand beside a tissue's contents"),
        ({"Watter": 0.1}, [800], 'did you mean "Water"'),
        ({"Water": 0.1}, [], "or Optode.Source.WaveLength gives one"),
    ],
)
def test_bad_contents_are_refused(tmp_path, mua, wavelengths, message):
    assert message in refusal(tmp_path, "check", "-f", scene_with(mua, wavelengths))


def table_scene(folder, content, **keys):
    (folder / "table.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return scene_with({"File": "table.txt"} | keys, [600, 850, 1100])


@pytest.mark.parametrize(
    "content",
    [
        "600 0.5\n700 0.25\n1100 0.05\n",
        "\ufeffnm,mua\r\n600,0.5\r\n700,0.25\r\n\r\n1100,5e-2,\r\n,\r\n",
        "My dye\r\rWavelength (nm);mua (1/mm)\r600;0,5\r700;0,25\r1100;0,05",
        '"nm","mua"\n"600","0,5"\n"700","0,25"\n"1100","0,05"\n',
        "Spectrometer 2, nanometers, per millimetre\n600 0.5\n700 0.25\n1100 0.05\n",
        "# falling\n1100.0\t.05\n700.0\t+0.25  # a remark\n% another\n600.0\t5E-01\n",
        "µm is not the unit\n600, 0.5\n700, 0.25\n1100, 0.05\n".encode("latin-1"),
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, content):
    assert resolved(tmp_path, table_scene(tmp_path, content)) == pytest.approx([0.5, 0.175, 0.05])


@pytest.mark.parametrize("unit", ["1/m", "m^-1", "per m", "(m⁻¹)", "[/m]", "per Metre", "per centimeter"])
def test_a_table_in_metres_needs_its_scale(tmp_path, unit):
    scene = table_scene(tmp_path, f"nm,mua {unit}\n600,5\n1100,5\n")
    assert "0.001 for 1/m" in refusal(tmp_path, "check", "-f", scene)


def test_a_table_in_another_unit_needs_its_scale(tmp_path):
    content = "nm\tmua (1/cm)\n600 5\n1100 5\n"
    assert '"Scale": 0.1 for 1/cm' in refusal(tmp_path, "check", "-f", table_scene(tmp_path, content))
    assert resolved(tmp_path, table_scene(tmp_path, content, Scale=0.1)) == 0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n750,0.5\n1100,0.05\n", "has a line for 0 nm"),
        ("600 0.5\n1,100 0.05\n", "line 2: its comma may mark decimals or thousands"),
        ("600;1,500\n1100;2,250\n", "line 1: its comma may mark decimals or thousands"),
        ("600,0,5\n1100,0,05\n", 'line 1 is "600,0,5"'),
        ("600 0.5 0.1\n1100 0.05 0.1\n", "must be two numbers"),
        ("600 0.5\n700\n1100 0.05\n", 'line 2 is "700"'),
        ("600 0.5\n700 NaN\n1100 0.05\n", 'line 2: "NaN" is not a number'),
        ("600nm 0.5\n1100nm 0.05\n", '"600nm" is not a number'),
        ("600 0.5\n1100 0.05\n700 0.2\n", "line 3: 700 follows 1100"),
        ("600 0.5\n1100 0.05\nTotal 0.55\n", 'line 3: "Total" is not a number'),
        ("0.6 0.5\n1.1 0.05\n", "covers 0.6 to 1.1 nm, but not 600 nm"),
        ("600 0.5\n1100 0.05\n".encode("utf-16"), "in UTF-8"),
        ("", "two or more lines"),
    ],
)
def test_a_table_in_doubt_is_refused(tmp_path, content, message):
    assert message in refusal(tmp_path, "check", "-f", table_scene(tmp_path, content))
