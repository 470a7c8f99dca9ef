// Axes and charts, as SVG.

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const seriesColours = [
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#8c8c8c",
];
const seriesColour = (index) => seriesColours[index % seriesColours.length];
const seriesDashes = (index) => ["none", "6 3", "2 3"][Math.floor(index / seriesColours.length) % 3];

/** Takes values from `first` to `last` onto the pixels from `from` to `to`, with round ticks. */
function linearScale(first, last, from, to, tickGap = 50) {
    const [low, high] = [Math.min(first, last), Math.max(first, last)];
    const rough = ((high - low) * tickGap) / Math.max(Math.abs(to - from), tickGap);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
    const ticks = [];
    for (let i = Math.ceil(low / step - 1e-6); i <= high / step + 1e-6; i++) {
        ticks.push([i * step, number(i * step, 6)]);
    }
    return { from, to, ticks, place: (value) => from + ((value - first) / (last - first)) * (to - from) };
}

/** The same for values from 10^low to 10^high. Smaller ones go to the low end. */
function logScale(low, high, from, to, tickText = (decade) => `10${raised(decade)}`) {
    const every = Math.ceil(((high - low) * 28) / Math.abs(to - from));
    const ticks = [];
    for (let decade = Math.ceil(low); decade <= high; decade += every) {
        ticks.push([10 ** decade, tickText(decade)]);
    }
    const share = (value) => (value > 0 ? Math.max(Math.log10(value) - low, 0) / (high - low) : 0);
    return { from, to, ticks, place: (value) => from + share(value) * (to - from) };
}

const label = (x, y, anchor, text, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const path = (d, attributes) => svg("path", { d, fill: "none", ...attributes });
const through = (points) => "M" + points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L");

function bottomAxis(scale, y, title) {
    const tick = ([value, text]) => [
        path(`M${scale.place(value)} ${y}v5`, { class: "axis" }),
        label(scale.place(value), y + 19, "middle", text),
    ];
    const line = path(`M${scale.from} ${y}H${scale.to}`, { class: "axis" });
    return [line, scale.ticks.map(tick), label((scale.from + scale.to) / 2, y + 38, "middle", title)];
}

function leftAxis(scale, x, title) {
    const tick = ([value, text]) => [
        path(`M${x} ${scale.place(value)}h-5`, { class: "axis" }),
        label(x - 8, scale.place(value) + 4, "end", text),
    ];
    const transform = `translate(12 ${(scale.from + scale.to) / 2}) rotate(-90)`;
    const line = path(`M${x} ${scale.from}V${scale.to}`, { class: "axis" });
    return [line, scale.ticks.map(tick), label(0, 0, "middle", title, { transform })];
}

const drawing = (width, height, title, ...children) =>
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, children);

function extent(values) {
    return values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
}

function valueScale(values, logarithmic, from, to) {
    const [low, high] = extent(values);
    if (logarithmic && low >= 0 && high > 0) {
        const top = Math.ceil(Math.log10(high));
        const least = Math.floor(Math.log10(extent(values.filter((value) => value > 0))[0]));
        return { ...logScale(clamp(least, top - 12, top - 1), top, from, to), shows: (value) => value > 0 };
    }
    const bottom = Math.min(low, 0);
    return {
        ...linearScale(bottom, Math.max(high * 1.05, 0) || -bottom || 1, from, to),
        shows: Number.isFinite,
    };
}

/** One curve, broken where it has no value, in a band of one standard error. */
function curveMarks(x, curve, index, across, up) {
    const pieces = [[]];
    curve.y.forEach((y, i) => (up.shows(y) ? pieces.at(-1).push(i) : pieces.push([])));
    const point = (sign) => (i) => {
        const y = up.place(curve.y[i] + sign * (curve.error?.[i] ?? 0));
        return [across.place(x[i]), clamp(y, up.to, up.from)];
    };
    const colour = seriesColour(index);
    const dot = ([cx, cy]) => svg("circle", { cx, cy, r: x.length <= 30 ? 3 : 1.5, fill: colour });
    return pieces
        .filter((piece) => piece.length)
        .map((piece) => [
            path(through([...piece.map(point(1)), ...piece.map(point(-1)).reverse()]), {
                fill: colour,
                opacity: 0.18,
            }),
            path(through(piece.map(point(0))), {
                class: "curve",
                stroke: colour,
                "stroke-width": 1.8,
                "stroke-dasharray": seriesDashes(index),
            }),
            (x.length <= 30 || piece.length === 1) && piece.map(point(0)).map(dot),
        ]);
}

function lineChart({ title, x, curves, xTitle, yTitle, logarithmic, xLogarithmic, remark }) {
    const [first, last] = extent(x);
    const margin = x.length > 1 ? (last - first) / (2 * (x.length - 1)) : Math.abs(first) / 10 || 1;
    const across = xLogarithmic ? valueScale(x, true, 76, 575) : linearScale(first - margin, last + margin, 76, 575);
    const up = valueScale(
        curves.flatMap((curve) => curve.y),
        logarithmic,
        280,
        10,
    );
    const grid = up.ticks.map(([value]) => path(`M76 ${up.place(value)}H575`, { class: "grid" }));
    const marks = curves.map((curve, index) => curveMarks(x, curve, index, across, up));
    const strokes = curves.map(
        (_, i) => ["", " (dashed)", " (dotted)"][Math.floor(i / seriesColours.length)],
    );
    return titled(
        title,
        drawing(590, 325, title, grid, marks, bottomAxis(across, 280, xTitle), leftAxis(up, 76, yTitle)),
        curves[0].name && legend(curves.map((curve, i) => [seriesColour(i), curve.name + strokes[i]])),
        note(remark),
    );
}

/** Rows of horizontal bars, each row {name, spans: [[start, end], ...], colour}. */
function spanChart(title, rows, xTitle) {
    const [rowHeight, width] = [46, 1200];
    const end = extent(rows.flatMap((row) => row.spans.map((span) => span[1])))[1];
    const across = linearScale(0, end > 0 ? end : 1, 12, width - 36, 90);
    const marks = rows.map(({ name, spans, colour }, index) => {
        const top = index * rowHeight;
        const bar = ([from, to]) => {
            const [x, right] = [across.place(from), across.place(to)];
            return svg("rect", {
                class: "bar",
                x,
                y: top + 21,
                width: Math.max(right - x, 1),
                height: 18,
                fill: colour,
            });
        };
        return [label(12, top + 15, "start", name), spans.map(bar)];
    });
    const bottom = rows.length * rowHeight + 2;
    return titled(title, drawing(width, bottom + 45, title, marks, bottomAxis(across, bottom, xTitle)));
}
