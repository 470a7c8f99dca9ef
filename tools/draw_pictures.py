#!/usr/bin/env python3
"""Draws the pictures in docs/pictures: those named, or all. It needs mcsim's module and Matplotlib.

The tutorial's come from running its examples, and `validation` from docs/validation.md.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot

import mcsim

ROOT = Path(__file__).resolve().parent.parent
Drawer = Callable[[Any], None]


def example(name: str, *views: tuple[Any, dict[str, float]], **options: Any) -> Drawer:
    """Each view is the subject and the places that `Result.plot` takes."""

    def draw(figure: Any) -> None:
        result = mcsim.simulate(ROOT / "examples" / f"{name}.json", **options)
        figure.set_size_inches(4.6 * len(views), 3.3)
        for ax, (what, where) in zip(np.atleast_1d(figure.subplots(1, len(views))), views, strict=True):
            result.plot(what, ax, **where)

    return draw


def draw_cap(figure: Any) -> None:
    result = mcsim.simulate(ROOT / "examples/cap.json")
    figure.set_size_inches(9.2, 3.3)
    left, right = figure.subplots(1, 2)
    channel = result["channel"]
    for nm, signal, paths in zip(
        result["wavelength"], result["channels/signal"], result["channels/partial_path"], strict=True
    ):
        left.semilogy(channel, signal, "o", label=f"{nm:g} nm")
        right.plot(channel, paths[:, 3], "o")
    left.set(xlabel="Channel", ylabel="Signal")
    right.set(xlabel="Channel", ylabel="Path in grey matter (mm)")
    left.legend()


def draw_flow(figure: Any) -> None:
    result = mcsim.simulate(ROOT / "examples/flow.json")
    figure.set_size_inches(9.2, 3.3)
    left, right = figure.subplots(1, 2)
    left.semilogx(result["delay"], result["detectors/g1"].T)
    left.set(xlabel="Delay (s)", ylabel="g1")
    result.plot("curves", right)


def draw_polarised(figure: Any) -> None:
    result = mcsim.simulate(ROOT / "examples/polarised.json")
    figure.set_size_inches(9.2, 3.3)
    for ax, sign, title in zip(figure.subplots(1, 2), (1, -1), ("Parallel", "Crossed"), strict=True):
        image = (result["camera/image"][0] + sign * result["camera/q"][0]) / 2
        mesh = ax.pcolormesh(result["camera_x"], result["camera_y"], image, norm="log", cmap="magma")
        ax.set(title=f"{title} analyser", xlabel="x (mm)", ylabel="y (mm)", aspect="equal")
        figure.colorbar(mesh, label="Light in the aperture (1/mm²)")


def draw_validation(figure: Any) -> None:
    figure.set_size_inches(9.2, 5)
    upper, lower = figure.subplots(2, sharex=True)
    first = 1
    for section in (ROOT / "docs/validation.md").read_text().split("\n## ")[1:]:
        title, _, _, _, *lines = section.strip().splitlines()
        rows = [line.split("|") for line in lines]
        reference, value, error = (np.array([float(row[column]) for row in rows]) for column in (3, 4, 5))
        cases = first + np.arange(len(rows))
        upper.errorbar(cases, 1e4 * (value - reference), 1e4 * error, fmt=".")
        lower.bar(cases, [float(row[7].split()[0]) for row in rows], label=title)
        first += len(rows)
    upper.axhline(0, color="grey", linewidth=0.8)
    upper.set(ylabel="mcsim - reference (1e-4)\nof the first value")
    lower.axhline(1, color="grey", linestyle="--", linewidth=0.8)
    lower.set(xlabel="Case", ylabel="Worst share\nof a tolerance", ylim=(0, 1.1))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


SLICE, CURVES, SPECTRUM = ((what, dict[str, float]()) for what in ("slice", "curves", "spectrum"))
PICTURES: dict[str, Drawer] = {
    "fnirs": example("fnirs", SLICE, CURVES, guide="curves"),
    "cap": draw_cap,
    "flow": draw_flow,
    "dose": example("dose", SLICE),
    "tumour": example("tumour", SLICE, until_error="2%"),
    "spectroscopy": example("spectroscopy", SPECTRUM),
    "skin": example("skin", SPECTRUM),
    "mouse": example(
        "mouse", ("camera", {"wavelength": 750}), ("camera", {"wavelength": 830}), guide="camera"
    ),
    "diffusers": example("diffusers", ("slice", {"z": 25}), ("histogram", {})),
    "oximeter": example(
        "oximeter",
        *(("slice", {"x": 15, "wavelength": nm}) for nm in (660.0, 940.0)),
        changes={"Session.DoSaveVolume": True},
        guide="volume",
    ),
    "polarised": draw_polarised,
    "validation": draw_validation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PICTURES))
    for name in parser.parse_args().names or PICTURES:
        figure = pyplot.figure(layout="constrained")
        PICTURES[name](figure)
        figure.savefig(ROOT / "docs/pictures" / f"{name}.png", dpi=90)


if __name__ == "__main__":
    main()
