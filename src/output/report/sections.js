// The tables and plots of a run.

const { summary } = data;
const percent = (share, error) => withError(share, error, 100);

/** One edge for cubes, and else three, with a range for a graded axis. */
function voxelEdges() {
    const edges = data.view.axes.map((axis) => {
        const thicknesses = axis.faces.slice(1).map((_, slice) => thicknessOf(axis, slice));
        const [least, most] = extent(thicknesses).map((edge) => number(edge * data.scene.unit_mm));
        return least === most ? least : `(${least} to ${most})`;
    });
    return new Set(edges).size === 1 ? edges[0] : edges.join(" × ");
}

function tallyText({ size, first, end, voxels, rings }) {
    const { axes, order } = data.view;
    const range = (i) => {
        const ends = extent([first[i], end[i]].map((face) => millimetres(axes[i], axes[i].faces[face])));
        return `${axes[i].name} = ${ends.map((mm) => number(mm, 5)).join(" to ")} mm`;
    };
    const limits = order.filter((i) => end[i] - first[i] < axes[i].size).map(range);
    const bins = rings
        ? `${counted(size[0], "ring")} of ${number(rings.width_mm)} mm about the beam, ` +
          `in ${counted(size[2], "layer")} of ${counted(voxels[rings.axis], "voxel")}`
        : `${size.join(" × ")} ${Math.max(...voxels) > 1 ? `bins of ${voxels.join(" × ")} ` : ""}voxels`;
    return `The tally has ${bins}${limits.length ? ", within " : ""}${limits.join(", ")}.`;
}

const surfaceTexts = {
    voxels: "",
    smooth: " with smooth surfaces",
    split: " with split voxels (svmc)",
};

function runHeader() {
    const { scene, view } = data;
    const { energy, seconds } = summary;
    const size = view.axes.map((axis) => axis.size).join(" × ");
    const partial = summary.partial || data.attributes.partial;
    return html(
        "header",
        {},
        html("h1", {}, data.name),
        note(
            `Monte Carlo photon transport in ${size} voxels of ${voxelEdges()} mm` +
                `${surfaceTexts[scene.surfaces]}, from ${counted(scene.sources, scene.source_type + " source")}, ` +
                `in ${counted(scene.time.gates, "time gate")} from ${timeSpan([0, scene.time.gates])}.`,
        ),
        note(scene.tally && tallyText(scene.tally)),
        note(
            summary.fluorescence &&
                `Fluorescence excited at ${summary.fluorescence.exciting_wavelength} nm: ${summary.fluorescence.note}.`,
        ),
        partial &&
            html(
                "p",
                { class: "warning", id: "partial" },
                `This is a partial result, with ${count(summary.photons)} of ${count(summary.requested_photons)} photons. ` +
                    "It is normalised to those that ran.",
            ),
        summary.replay &&
            html(
                "p",
                { class: "warning" },
                "This is a replay. Its shares, signals and fluence are of the replayed photons alone.",
            ),
        (summary.warnings ?? []).map((warning) => html("p", { class: "warning" }, warning)),
        figures([
            [count(summary.photons), "photons"],
            energy && [`${number(100 * energy.absorbed)} %`, "absorbed" + atFirstWavelength()],
            energy && [`${number(100 * energy.escaped)} %`, "escaped" + atFirstWavelength()],
            summary.detected > 0 && [count(summary.detected), "photons detected"],
            seconds?.transport > 0 && [duration(seconds.transport), "of transport"],
        ]),
    );
}

const atFirstWavelength = () =>
    summary.wavelengths?.length ? ` at ${summary.wavelengths[0].wavelength} nm` : "";

function energyTable() {
    const { energy, energy_error: errors = {} } = summary;
    const fates = {
        absorbed: "Absorbed",
        escaped: "Escaped",
        specular: "Reflected at entry",
        missed: "Missed the tissue",
        expired: "Still under way at the end",
        roulette: "Removed by roulette (net)",
    };
    const faces = Object.entries(energy.faces ?? {})
        .filter(([, share]) => share > 0)
        .map(([face, share]) => ({
            name: html("span", { class: "part" }, `by face ${face}`),
            share,
            error: errors.faces?.[face],
        }));
    const inside = energy.escaped - sum(faces.map((face) => face.share));
    if (inside > 1e-6) {
        faces.push({ name: html("span", { class: "part" }, "into zero voxels"), share: inside });
    }
    const rows = Object.entries(fates).flatMap(([key, name]) => [
        { name, share: energy[key] ?? 0, error: errors[key] },
        ...(key === "escaped" ? faces : []),
    ]);
    const total = 100 * sum(Object.keys(fates).map((key) => energy[key] ?? 0));
    return titled(
        "Where the light went" + atFirstWavelength(),
        table(
            rows.filter((row) => row.share),
            [
                ["Fate", (row) => row.name],
                ["Share (%)", (row) => percent(row.share, row.error)],
                ["", (row) => meter(row.share)],
            ],
        ),
        note(`The shares are tallied apart, and add up to ${total.toFixed(5)} %. ± is one standard error.`),
    );
}

function mediaTable() {
    const { media, media_count: all, per_voxel: perVoxel } = data.scene;
    const absorbed = new Map((summary.media ?? []).map((medium) => [medium.label, medium]));
    const property = (key) => (medium) => !perVoxel && number(medium[key]);
    return titled(
        "Media" + atFirstWavelength(),
        table(media, [
            ["Medium", (medium) => [swatch(cssColour(mediumColour(medium.label))), medium.name]],
            ["μa (1/mm)", property("mua")],
            ["μs (1/mm)", property("mus")],
            ["g", property("g")],
            ["n", property("n")],
            [
                "Absorbed (%)",
                ({ label: id }) => percent(absorbed.get(id)?.absorbed, absorbed.get(id)?.absorbed_error),
            ],
        ]),
        note(perVoxel && "Optical properties are given voxel by voxel."),
        note(all > media.length && `The first ${media.length} of ${count(all)} media.`),
    );
}

const energySection = () =>
    section(
        "energy",
        "Energy balance",
        columns(
            summary.energy && energyTable(),
            mediaTable(),
            ...(summary.wavelengths?.length > 1 ? [spectrumChart(), absorberChart(), emissionChart()] : []),
        ),
    );

/** The chart of an array along its last axis, if the run has that array. */
function arrayChart(arrayPath, title, xTitle, quantity, { xFactor = 1, logarithmic = true, xLogarithmic } = {}) {
    const plot = data.plots[arrayPath];
    return (
        plot &&
        lineChart({
            title,
            xTitle,
            logarithmic,
            xLogarithmic,
            yTitle: plot.units === "1" ? quantity : `${quantity} (${prettyUnits(plot.units)})`,
            x: plot.x.map((x) => x * xFactor),
            curves: plot.curves,
            remark:
                plot.count > plot.curves.length &&
                `${summary.wavelengths ? "Spread over the sweep:" : "The first"} ${plot.curves.length} of ${count(plot.count)} curves.`,
        })
    );
}

function detectorName({ name, detector }) {
    return name || (detector > 0 ? `detector ${detector}` : "detecting faces");
}

function detectorTables(detectors) {
    const ifLit = (cell) => (row) => (row.photons === 0 ? "–" : cell(row));
    const identity = [
        ["Channel", (row) => row.channel],
        ["Detector", detectorName],
        ["Wavelength (nm)", (row) => row.wavelength],
        ["Source", (row) => row.source],
        ["Pattern", (row) => row.pattern],
    ];
    const pathIn = (medium, row) => row.partial_paths?.[medium.label - 1];
    const mediaVisited = data.scene.media
        .filter((medium) => detectors.some((row) => pathIn(medium, row)))
        .map((medium) => [medium.name, ifLit((row) => number(pathIn(medium, row)))]);
    return [
        table(detectors, [
            ...identity,
            ["Distance (mm)", (row) => number(row.distance)],
            ["Photons", (row) => count(row.photons)],
            ["Effective", (row) => count(row.effective_photons)],
            ["Signal", (row) => withError(row.signal, row.signal_error)],
            ["Mean path (mm)", ifLit((row) => withError(row.mean_path, row.mean_path_error))],
            ["Mean time (ps)", ifLit((row) => number((row.mean_time ?? NaN) * 1e12))],
            ["DPF", ifLit((row) => number(row.dpf, 3))],
        ]),
        mediaVisited.length > 1 &&
            titled("Mean path in each medium (mm)", table(detectors, [...identity, ...mediaVisited])),
    ];
}

const detectorSection = () =>
    summary.detectors?.length > 0 &&
    section(
        "detectors",
        summary.channels ? "Channels" : "Detectors",
        foldedInSweep(detectorTables(summary.detectors)),
        columns(
            signalChart(summary.detectors, "Signal across the sweep", "signal", "Signal", detectorName),
            arrayChart("detectors/curve", "Time of flight", "Time (ns)", "Signal in each bin", {
                xFactor: 1e9,
            }),
            arrayChart("detectors/convolved_curve", "With the instrument's response", "Time (ns)", "Signal in each bin", {
                xFactor: 1e9,
            }),
            ["detectors/g1", "channels/g1"].map((g1) =>
                arrayChart(g1, "Field correlation", "Delay (s)", "g1", { logarithmic: false, xLogarithmic: true }),
            ),
            arrayChart("detectors/amplitude", "Amplitude", "Frequency (MHz)", "Amplitude", { xFactor: 1e-6 }),
            arrayChart("detectors/phase", "Phase", "Frequency (MHz)", "Lag", {
                xFactor: 1e-6,
                logarithmic: false,
            }),
        ),
        note(
            "Signal is the share of the light that reaches a detector. Effective photons are as many of equal weight as " +
                "would give the same noise. DPF is the mean path over the distance. Bands are one standard error.",
        ),
    );

function profileSection() {
    const charts = present([
        arrayChart("reflectance", "Reflectance", "Distance from the source (mm)", "Reflectance"),
        arrayChart("dose/fluence_by_depth", "Dose along the beam", "Depth (mm)", "Fluence"),
        arrayChart("dose/absorbed_by_depth", "Absorption along the beam", "Depth (mm)", "Absorbed"),
    ]);
    return charts.length > 0 && section("profiles", "Profiles", columns(charts));
}
