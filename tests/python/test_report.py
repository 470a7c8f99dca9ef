"""The report, driven in headless Chromium."""

import json
import re
import shutil

import h5py
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from small_runs import GATES, mcsim, simulate, two_layers
from test_channels import head
from view_scenes import graded_ball

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--&amp;"


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())
        self.settle()

    def settle(self):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: not self.all("[aria-busy=true]"))
        assert self.browser.get_log("browser") == []

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def press(self, selector, *keys):
        self.one(selector).send_keys(*keys)
        self.settle()

    def images(self):
        return [self.browser.execute_script("return arguments[0].toDataURL()", c) for c in self.all("canvas")]

    def point_at(self, right, up):
        """Moves to shares of the first slice's width and height, and gives what the page reads there."""
        canvas = self.one("canvas")
        offsets = round((right - 0.5) * canvas.rect["width"]), round((0.5 - up) * canvas.rect["height"])
        ActionChains(self.browser, duration=0).move_to_element_with_offset(canvas, *offsets).perform()
        return self.one("#readout").text

    def assert_reads(self, expected):
        """The page rounds to 2 %, and prints two digits."""
        text = re.search(r"(\S+) /mm²", self.one("#readout").text)[1]
        plain = text.replace("×10", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
        assert float(plain) == pytest.approx(expected, rel=0.07)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1300,1000"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    program = shutil.which("chromedriver")
    assert program, "these tests need Chromium and its driver (chromium and chromium-driver on Debian)"
    with webdriver.Chrome(options, webdriver.ChromeService(program)) as driver:
        yield driver


def report(folder, *flags, scene=None):
    mcsim(simulate(folder, *flags, scene=scene), "report", "run.h5")
    return folder / "run.html"


def stored(html, name):
    with h5py.File(html.with_suffix(".h5")) as file:
        return file[name][()]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return report(tmp_path_factory.mktemp("plain"))


def test_the_page_asks_for_nothing_but_itself(browser, plain):
    browser.get("about:blank")
    browser.get_log("performance")
    Page(browser, plain)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"}
    assert {url for url in urls if not url.startswith("data:")} == {plain.as_uri()}


def test_a_slider_moves_its_own_slice(browser, plain):
    page, fluence = Page(browser, plain), stored(plain, "fluence").sum(axis=0)
    page.assert_reads(fluence[0, 9, 6])
    before = page.images()
    page.press("#slice-z", Keys.RIGHT * 5)
    assert [old == new for old, new in zip(before, page.images(), strict=True)] == [True, True, False]
    assert "(3.25, 4.75, 2.75) mm · medium 2" in page.one("#readout").text
    page.assert_reads(fluence[5, 9, 6])


def test_a_click_moves_the_other_slices(browser, plain):
    page = Page(browser, plain)
    ActionChains(browser).move_to_element_with_offset(page.all("canvas")[0], 5, 5).click().perform()
    assert [page.one(f"#slice-{axis}").get_property("value") for axis in "xyz"] == ["10", "9", "6"]
    page.assert_reads(stored(plain, "fluence")[:, 6, 9, 10].sum())


def test_the_time_slider_shows_each_gate_with_its_error(browser, plain):
    page = Page(browser, plain)
    fluence, error = (stored(plain, name)[:, 0, 9, 6] for name in ("fluence", "fluence_error"))
    for gate in range(GATES - 1):
        page.press("#gate", Keys.RIGHT)
        page.assert_reads(fluence[gate])
        shown = float(re.search(r"± (\S+) %", page.one("#readout").text)[1])
        assert shown == pytest.approx(100 * error[gate] / fluence[gate], rel=0.13)


@pytest.mark.parametrize(
    ("control", "key", "legend"),
    [
        ("#showError", Keys.SPACE, "Relative standard error"),
        ("#showMedia", Keys.SPACE, "medium 2"),
        ("#decades", Keys.HOME, "Fluence (1/mm²)"),
    ],
)
def test_a_switch_redraws_every_slice(browser, plain, control, key, legend):
    page = Page(browser, plain)
    before = page.images()
    page.press(control, key)
    assert not set(before) & set(page.images())
    assert legend in page.one("#key").text


def test_tables_and_charts_follow_the_summary(browser, plain):
    page, summary = Page(browser, plain), json.loads(stored(plain, "summary"))
    absorbed = float(re.search(r"Absorbed (\S+) ±", page.one("#energy").text)[1])
    assert absorbed == pytest.approx(100 * summary["energy"]["absorbed"], abs=0.01)
    for detector in summary["detectors"]:
        assert f" {detector['photons']:,} " in page.one("#detectors table").text
    assert len({curve.get_attribute("stroke") for curve in page.all("#detectors .curve")}) == 2
    assert len(page.all("#devices .bar")) == sum(len(device["timeline"]) for device in summary["devices"]) > 0
    assert (len(page.all("#volume .source")), len(page.all("#volume .detector"))) == (3, 6)
    assert not re.search("NaN|undefined|null", page.one("body").text)
    assert re.search(r"from 0 to 0.1 ns.\n20,000\nphotons", page.one("header").text)


def test_names_stay_text(browser, tmp_path):
    scene = two_layers()
    for named in (scene["Domain"]["Media"][1], scene["Optode"]["Detector"][0]):
        named["Name"] = HOSTILE
    page = Page(browser, report(tmp_path, scene=scene))
    for place in ("#readout", "#energy", "#detectors table", "#detectors .legend"):
        assert HOSTILE in page.one(place).text
    assert not page.all("img")


def test_each_wavelength_can_be_chosen(browser, tmp_path):
    scene = two_layers()
    scene["Domain"]["Wavelengths"] = [690, 830]
    scene["Domain"]["Media"][1]["mua"] = [0.05, 2]
    html = report(tmp_path, scene=scene)
    page = Page(browser, html)
    Select(page.one("#field")).select_by_visible_text("Fluence: 830 nm")
    page.settle()
    page.assert_reads(stored(html, "fluence")[1, :, 0, 9, 6].sum())
    # Light leaves this small box by its sides too, so "escaped" joins the three other shares.
    assert len(page.all("#energy .curve")) == 4


def test_a_run_without_a_volume_shows_the_media(browser, tmp_path):
    page = Page(browser, report(tmp_path, "-S", "0"))
    assert "medium 2" in page.one("#key").text
    assert not page.all("#showError")


def test_a_run_without_errors_cannot_switch_to_them(browser, tmp_path):
    assert not Page(browser, report(tmp_path, "--no-errors")).one("#showError").is_enabled()


def test_a_flat_domain_has_one_slice(browser, tmp_path):
    scene = two_layers()
    scene["Shapes"] = [{"Grid": {"Tag": 1, "Size": [1, 16, 12]}}]
    scene["Optode"] = {"Source": {"Pos": [0, 9.5, 0], "Dir": [0, 0, 1]}}
    html = report(tmp_path, scene=scene)
    page = Page(browser, html)
    assert len(page.images()) == 1
    page.assert_reads(stored(html, "fluence")[:, 0, 9, 0].sum())


def test_a_graded_grid_is_to_scale_with_its_true_surfaces(browser, tmp_path):
    html = report(tmp_path, scene=graded_ball())
    page, fluence = Page(browser, html), stored(html, "fluence").sum(axis=0)
    assert "voxels of 1 × 2 × (0.25 to 2) mm with smooth surfaces" in page.one("header").text
    assert page.one("canvas").rect["height"] / page.one("canvas").rect["width"] == pytest.approx(0.75, 0.01)
    # Each pair of points lies in one voxel. The second voxel's centre is outside.
    assert "medium 3" in page.point_at(8.5 / 20, 3.65 / 15)
    assert "medium 1" in page.point_at(8.5 / 20, 3.9 / 15)
    assert "medium 1" in page.point_at(3.9 / 20, 2.92 / 15)
    page.assert_reads(fluence[9, 5, 3])
    assert "outside" in page.point_at(3.2 / 20, 2.7 / 15)


@pytest.mark.parametrize(
    ("tally", "words", "bin_index"),
    [
        ({"Box": [4, 2, 1, 17, 8, 16], "Bin": [2, 1, 3]}, "7 × 6 × 5 bins of 2 × 1 × 3 voxels", (4, 3, 4)),
        ({"RingWidth": 2.7}, "3 rings of 2.7 mm", (14, 1)),
    ],
)
def test_a_voxel_shows_the_value_of_its_bin(browser, tmp_path, tally, words, bin_index):
    html = report(tmp_path, "--plot", scene=graded_ball(tally))
    page = Page(browser, html)
    assert words in page.one("header").text
    page.point_at(13.5 / 20, 6 / 15)  # voxel (13, 5, 14)
    page.assert_reads(stored(html, "fluence").sum(axis=0)[bin_index])
    assert "medium 1 · not tallied" in page.point_at(1.6 / 20, 10 / 15)


def test_the_frame_decides_which_way_is_up(browser, tmp_path):
    scene = two_layers()
    scene["Domain"]["Frame"] = [[0, -0.5, 0, 0], [0, 0, 0.5, 0], [-0.5, 0, 0, 0]]
    page = Page(browser, report(tmp_path, scene=scene))
    assert "(0, 0, 0) mm" in page.point_at(0.97, 0.97)
    assert "(-7.5, 0, -9.5) mm" in page.point_at(0.03, 0.03)


def test_a_shard_is_marked_partial(browser, tmp_path):
    assert "10,000 of 20,000" in Page(browser, report(tmp_path, "--shard", "1/2")).one("#partial").text


def test_scale_plots_one_device_against_several(browser, tmp_path):
    runs = [
        {"devices": devices, "names": [HOSTILE], "photons_per_ms": rate}
        for devices, rate in (([1], 100), ([2], 300), ([1, 2], 380))
    ]
    summary = {"name": "pair", "speedup": 1.27, "efficiency": 0.95, "identical": True, "runs": runs}
    (tmp_path / "scale.json").write_text(json.dumps(summary))
    mcsim(tmp_path, "report", "scale.json")
    page = Page(browser, tmp_path / "scale.html")
    widths = [float(bar.get_attribute("width")) for bar in page.all("#scale .bar")]
    assert [width / widths[0] for width in widths] == pytest.approx([1, 3, 3.8, 4])
    assert HOSTILE in page.one("#scale").text


def test_a_cap_shows_each_channel_and_the_summed_sensitivity(browser, tmp_path):
    scene = head(3000)
    scene["Optode"]["Detector"][0]["Name"] = HOSTILE
    scene["Optode"]["Correlation"] = {"Delays": [0, 1e-5, 1e-4], "Db": 1e-6}
    page = Page(browser, report(tmp_path, scene=scene))
    assert "Summed sensitivity" in page.one("#key").text
    assert len(page.all("#cap .channel")) == 4
    assert "Channel 1: S3 to D2, 20.1 mm" in page.one("#channel").text
    Select(page.one("#channels")).select_by_index(1)
    assert f"Channel 2: S1 to {HOSTILE}, 20 mm" in page.one("#channel").text
    assert len(page.all("#channel .curve")) >= 2
    assert "690 nm, S3-D2" in page.one("#detectors").text


def test_doses_have_a_histogram_isodose_lines_and_probes(browser, tmp_path):
    changes = {"Optode.Source.Power": 100, "Optode.IsotropicProbes": [{"Name": HOSTILE, "Pos": [6, 9, 3]}]}
    html = report(tmp_path, "-j", json.dumps(changes))
    page = Page(browser, html)
    assert "mW/cm²" in page.one("#readout").text
    assert len(page.all("#doses .curve")) == 2
    assert HOSTILE in page.one("#doses").text
    d90 = page.all("#doses tbody tr")[0].find_elements(By.CSS_SELECTOR, "td, th")[4].text
    assert float(d90) == pytest.approx(stored(html, "dose/covering")[0, 90], rel=0.01)


def test_a_sweep_shows_its_camera_and_draws_signals_against_the_wavelength(browser, tmp_path):
    changes = {"Domain.Wavelengths": {"From": 500, "To": 990, "Count": 50}, "Session.DoSaveVolume": False}
    changes["Optode.Camera"] = {"Dir": [0, 0, 1], "NA": 0.9, "Pixels": [5, 4]}
    page = Page(browser, report(tmp_path, "-n", "500", "-j", json.dumps(changes)))
    assert [page.one("#camera canvas").get_property(side) for side in ("width", "height")] == [5, 4]
    assert "Wavelength (nm)" in page.one("#camera").text
    assert all(len(chart.find_elements(By.CSS_SELECTOR, ".curve")) <= 12 for chart in page.all("svg"))
