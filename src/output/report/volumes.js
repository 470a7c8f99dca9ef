// Unpacks the volumes of report_volumes.cpp, and turns their values into colours.

async function inflate(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** One frame of a part: planes of bytes, with a cell for each cube of `step` voxels a side. */
async function unpack(part, frame) {
    const { step } = part;
    const [nx, ny, nz] = data.view.axes.map((axis) => Math.ceil(axis.size / step));
    const bytes = await inflate(part.frames[frame]);
    const cells = nx * ny * nz;
    return {
        step,
        cells,
        cellOf: ([x, y, z]) => Math.floor(x / step) + nx * (Math.floor(y / step) + ny * Math.floor(z / step)),
        word: (cell) => bytes[cell] | (bytes[cells + cell] << 8),
        third: (cell) => bytes[2 * cells + cell],
    };
}

async function loadLabels() {
    const { cellOf, word, third } = await unpack(data.volumes.labels, 0);
    return (voxel) => {
        const cell = cellOf(voxel);
        return word(cell) | (third(cell) << 16);
    };
}

/** A field over one group of gates, or over all of them if `group` is -1. */
async function loadField(field, group) {
    const packed = data.volumes;
    const { step, cells, cellOf, word, third } = await (group < 0
        ? unpack(packed.totals, field)
        : unpack(packed.gates, field * packed.gate_groups.length + group));
    const exponent = (code) => (code & 0x7fff) / packed.value_steps + packed.value_floor;
    let [lowest, highest, signed] = [0x7fff, 0, false];
    for (let cell = 0; cell < cells; cell++) {
        const code = word(cell);
        if (code) {
            lowest = Math.min(lowest, code & 0x7fff);
            highest = Math.max(highest, code & 0x7fff);
            signed ||= code > 0x7fff;
        }
    }
    return {
        step,
        signed,
        peak: highest ? exponent(highest) : 0,
        decades: exponent(highest) - exponent(lowest),
        value(voxel) {
            const code = word(cellOf(voxel));
            return code && (code > 0x7fff ? -1 : 1) * 10 ** exponent(code);
        },
        error(voxel) {
            const code = third(cellOf(voxel));
            return code ? 10 ** (code / packed.error_steps + packed.error_floor) : NaN;
        },
    };
}

function mixColours(from, to, share) {
    const channel = (shift) =>
        Math.round((1 - share) * ((from >> shift) & 255) + share * ((to >> shift) & 255));
    return (channel(16) << 16) | (channel(8) << 8) | channel(0);
}

/** A function from a positive value to its colour, logarithmic from 10^low to 10^high. */
function logColours(anchors, low, high) {
    return (value) => {
        const place = clamp((Math.log10(value) - low) / (high - low), 0, 1) * (anchors.length - 1);
        const below = Math.min(Math.floor(place), anchors.length - 2);
        return mixColours(anchors[below], anchors[below + 1], place - below);
    };
}

const mediumColour = (medium) => data.colours.media[(medium - 1) % data.colours.media.length];
