// The optodes and their channels, seen along the light, and the figures of the channel that is chosen.

const dotProduct = (a, b) => sum(a.map((value, i) => value * b[i]));
const plusMultiple = (a, factor, b) => a.map((value, i) => value + factor * b[i]);
const unitVector = (a) => a.map((value) => value / Math.hypot(...a));

/** Takes positions to a plane in mm. Each keeps its distance from the cap's top, so the sides are not squeezed. */
function flattening({ sources, detectors }) {
    const mean = (points) => [0, 1, 2].map((i) => sum(points.map((point) => point[i])) / points.length);
    const light = mean(sources.map((source) => source.direction));
    const inward = Math.hypot(...light) > 0.2 ? unitVector(light) : [0, 0, -1];
    const x = Math.abs(inward[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0];
    const right = unitVector(plusMultiple(x, -dotProduct(x, inward), inward));
    const up = [1, 2, 0].map((i) => right[i] * inward[(i + 1) % 3] - right[(i + 1) % 3] * inward[i]);
    const points = [...sources, ...detectors].map((optode) => optode.position);
    const centre = mean(points);
    const top = extent(points.map((point) => dotProduct(plusMultiple(point, -1, centre), inward)))[0];
    return (point) => {
        const offset = plusMultiple(plusMultiple(point, -1, centre), -top, inward);
        const flat = [dotProduct(offset, right), dotProduct(offset, up)];
        return flat.map((value) => (value * Math.hypot(...offset)) / (Math.hypot(...flat) || 1));
    };
}

const optodeName = (kind, number) => data.cap[kind][number - 1].name || kind[0].toUpperCase() + number;

function channelDetails(channel) {
    const places = summary.detectors.flatMap((row, place) => (row.channel === channel ? [place] : []));
    const rows = places.map((place) => summary.detectors[place]);
    const { times, rows: codes } = data.cap.curves;
    const curves = places
        .filter((place) => codes[place])
        .map((place, i) => ({
            name: rows[i].wavelength && `${rows[i].wavelength} nm`,
            y: codes[place].map((code) => (code === null ? 0 : 10 ** (code / 100))),
        }));
    const { source, detector, distance } = rows[0];
    const pathIn = (medium) => (row) => row.partial_paths[medium.label - 1] > 0 && number(row.partial_paths[medium.label - 1], 3);
    return present([
        html("h3", {}, `Channel ${channel}: ${optodeName("sources", source)} to ${optodeName("detectors", detector)}, ${number(distance, 3)} mm`),
        table(rows, [
            ["Wavelength (nm)", (row) => row.wavelength],
            ["Signal", (row) => withError(row.signal, row.signal_error)],
            ["Path (mm)", (row) => number(row.mean_path)],
            ...data.scene.media.map((medium) => [medium.name, pathIn(medium)]),
        ]),
        curves.length > 0 &&
            lineChart({
                title: "Time of flight",
                xTitle: "Time (ns)",
                yTitle: "Signal in each bin",
                logarithmic: true,
                x: times.map((time) => time * 1e9),
                curves,
            }),
    ]);
}

function capSection() {
    if (!data.cap) {
        return null;
    }
    const [size, margin] = [590, 22];
    const flat = flattening(data.cap);
    const all = [...data.cap.sources, ...data.cap.detectors].map((optode) => flat(optode.position));
    const [across, up] = [0, 1].map((i) => extent(all.map((point) => point[i])));
    const scale = (size - 2 * margin) / Math.max(across[1] - across[0], up[1] - up[0], 1e-6);
    const place = (kind, number) => {
        const [x, y] = flat(data.cap[kind][number - 1].position);
        return [size / 2 + (x - sum(across) / 2) * scale, margin + (up[1] - y) * scale];
    };

    const rows = summary.detectors.slice(0, summary.channels.count);
    const [least, most] = extent(rows.filter((row) => row.signal > 0).map((row) => Math.log10(row.signal)));
    const colours = most >= least ? [data.colours.light, Math.ceil(least - 1), Math.ceil(most)] : [data.colours.light, -1, 0];
    const colourOf = logColours(...colours);
    const details = html("div", { id: "channel" });
    const lines = rows.map((row) =>
        svg("path", {
            class: "channel",
            d: through([place("sources", row.source), place("detectors", row.detector)]),
            stroke: cssColour(row.signal > 0 ? colourOf(row.signal) : noLight),
            click: () => choose(row.channel),
        }),
    );
    const list = html(
        "select",
        { id: "channels", "aria-label": "Channel", change: () => choose(list.selectedIndex + 1) },
        rows.map((row) => html("option", {}, `${row.channel}: ${optodeName("sources", row.source)} to ${optodeName("detectors", row.detector)}`)),
    );
    function choose(channel) {
        lines.forEach((line, i) => line.setAttribute("stroke-width", i + 1 === channel ? 9 : 3));
        list.selectedIndex = channel - 1;
        details.replaceChildren(...channelDetails(channel));
    }
    choose(1);
    const marks = (kind, colour) =>
        data.cap[kind].map((_, i) => {
            const [cx, cy] = place(kind, i + 1);
            const title = svg("title", {}, optodeName(kind, i + 1));
            const circle = svg("circle", { cx, cy, r: 10, fill: "#fff", stroke: cssColour(colour), "stroke-width": 2.5 });
            return svg("g", {}, title, circle, label(cx, cy + 3.5, "middle", String(i + 1), { "font-size": 10 }));
        });
    const height = 2 * margin + (up[1] - up[0]) * scale;
    return section(
        "cap",
        "The cap",
        columns(
            html(
                "div",
                {},
                drawing(size, height, "The cap", lines, marks("sources", data.colours.source), marks("detectors", data.colours.detector)),
                colourBar(...colours, "Signal" + atFirstWavelength(), undefined, "signals"),
            ),
            html("div", {}, html("div", { class: "controls" }, list), details),
        ),
        note("Flattened, and seen along the light. Sources are blue and detectors green. Click a channel for its figures."),
    );
}
