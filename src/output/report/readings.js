// Dose-volume histograms, isotropic probes and the camera's images.

const whichLight = [
    ["Wavelength (nm)", (row) => row.wavelength],
    ["Source", (row) => row.source],
    ["Pattern", (row) => row.pattern],
];

/** The file has the dose for each share of the volume, which is this chart on its side. */
function histogramChart() {
    const plot = data.plots["dose/covering"];
    const curves = plot?.curves.filter((curve) => curve.y[0] > 0) ?? [];
    if (curves.length === 0) {
        return null;
    }
    const top = Math.ceil(Math.log10(Math.max(...curves.map((curve) => curve.y[0]))));
    const across = logScale(top - 7, top, 76, 575);
    const up = linearScale(0, 100, 280, 10);
    const marks = curves.map((curve, index) =>
        path(through(curve.y.map((dose, i) => [across.place(dose), up.place(plot.x[i])])), {
            class: "curve",
            stroke: seriesColour(index),
            "stroke-width": 1.8,
            "stroke-dasharray": seriesDashes(index),
        }),
    );
    const title = "Dose-volume histogram";
    const axes = [
        bottomAxis(across, 280, `Dose (${prettyUnits(plot.units)})`),
        leftAxis(up, 76, "Volume with that dose or more (%)"),
    ];
    return titled(
        title,
        drawing(590, 325, title, marks, axes),
        legend(curves.map((curve, index) => [seriesColour(index), curve.name])),
    );
}

function doseTable() {
    const dose = (key) => [key.toUpperCase(), (row) => number(row[key], 3)];
    return titled(
        `Doses (${prettyUnits(summary.doses[0].units)})`,
        table(summary.doses, [
            ["Medium", (row) => mediumName(row.label)],
            ...whichLight,
            ["Volume (mm³)", (row) => number(row.volume)],
            ["Mean", (row) => number(row.mean, 3)],
            ...["d98", "d90", "d50", "d10", "d2"].map(dose),
            ["Noise at D90 (%)", (row) => number(100 * row.d90_noise, 2)],
        ]),
        note("90 % of a medium gets D90 or more. Noise of over 30 % in its voxels makes D90 too low."),
    );
}

const probeName = (row) => row.name || `probe ${row.probe}`;

const probeTable = () =>
    titled(
        "Isotropic probes",
        table(summary.probes, [
            ["Probe", probeName],
            ...whichLight,
            ["Fluence (1/mm²)", (row) => withError(row.fluence, row.fluence_error)],
            [`Dose (${prettyUnits(summary.probes[0].units ?? "")})`, (row) => number(row.dose)],
        ]),
    );

const doseSection = () =>
    (summary.doses || summary.probes) &&
    section(
        "doses",
        "Doses",
        foldedInSweep(present([summary.doses && doseTable(), summary.probes && probeTable()])),
        columns(
            histogramChart(),
            summary.probes && signalChart(summary.probes, "Probes", "fluence", "Fluence (1/mm²)", probeName),
        ),
    );

function cameraImage({ name, pixels }, index) {
    const { columns: across, rows, width, height } = data.camera;
    const peak = extent(pixels.filter((code) => code !== null))[1] / 100;
    const scale = [data.colours.light, ...(Number.isFinite(peak) ? [peak - 3, peak] : [-3, 0])];
    const colour = logColours(...scale);
    const image = new ImageData(across, rows);
    const words = new DataView(image.data.buffer);
    pixels.forEach((code, i) => words.setUint32(4 * i, (colour(code === null ? 0 : 10 ** (code / 100)) << 8) | 255));
    const style = `width:${Math.min(100, (70 * width) / height)}%;aspect-ratio:${width / height};image-rendering:pixelated`;
    const canvas = html("canvas", { class: "image", width: across, height: rows, style });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return titled(
        present([name, `${number(width)} × ${number(height)} mm`]).join(": "),
        canvas,
        colourBar(...scale, "Light in the aperture (1/mm²)", undefined, `image-${index}`),
    );
}

const cameraSection = () =>
    data.camera &&
    section(
        "camera",
        "Camera",
        columns(
            ...data.camera.images.map(cameraImage),
            signalChart(summary.camera, "All that the camera takes", "signal", "Signal", () => "camera"),
        ),
    );
