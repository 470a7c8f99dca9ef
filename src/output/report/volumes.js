// Unpacks the volumes of volumes.cpp and labels.cpp, and turns their values into colours.

async function inflate(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** One frame of a part: planes of bytes, with a cell for each block of `step` voxels or bins a side. */
async function unpack(part, frame) {
    const { step } = part;
    const [nx, ny, nz] = part.size.map((size) => Math.ceil(size / step));
    const bytes = await inflate(part.frames[frame]);
    const cells = nx * ny * nz;
    return {
        step,
        cells,
        bytes,
        cellOf: ([x, y, z]) => Math.floor(x / step) + nx * (Math.floor(y / step) + ny * Math.floor(z / step)),
        word: (cell) => bytes[cell] | (bytes[cells + cell] << 8),
        third: (cell) => bytes[2 * cells + cell],
    };
}

const labelIn = (planes, at) =>
    planes[at] | (planes[planes.length / 3 + at] << 8) | (planes[(2 * planes.length) / 3 + at] << 16);

/** The media at points in fractional indices. */
async function loadLabels() {
    const { labels, cuts } = data.volumes;
    const { bytes, cellOf } = await unpack(labels, 0);
    const samples = cuts?.samples ?? 1;
    const tiles = cuts && (await inflate(cuts.tiles));
    const ranks = new Map(); // of the cut voxels
    if (cuts) {
        (await inflate(cuts.is_cut)).forEach((isCut, cell) => isCut && ranks.set(cell, ranks.size));
    }
    return {
        isCut: (point) => ranks.has(cellOf(point)),
        /** The point lies in a slice with that normal. */
        at(point, normal) {
            const cell = cellOf(point);
            const rank = ranks.get(cell);
            if (rank === undefined) {
                return labelIn(bytes, cell);
            }
            const sample = (turn) => Math.floor((point[(normal + turn) % 3] % 1) * samples);
            return labelIn(tiles, ((3 * rank + normal) * samples + sample(2)) * samples + sample(1));
        },
    };
}

/** A voxel's bin by its three indices, as Bins::bin_of has it; null if the tally leaves the voxel out. */
function binOf(voxel) {
    if (!data.scene.tally) {
        return voxel;
    }
    const { first, end, voxels, size, rings } = data.scene.tally;
    if (voxel.some((index, axis) => index < first[axis] || index >= end[axis])) {
        return null;
    }
    const bin = voxel.map((index, axis) => Math.floor((index - first[axis]) / voxels[axis]));
    if (!rings) {
        return bin;
    }
    const radial = data.view.axes.map((axis, i) => coordinateOf(axis, voxel[i] + 0.5) - rings.centre[i]);
    const ring = Math.floor(Math.hypot(...radial.with(rings.axis, 0)) / rings.width + 1e-9);
    return ring < size[0] ? [ring, 0, bin[rings.axis]] : null;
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
        value(bin) {
            const code = word(cellOf(bin));
            return code && (code > 0x7fff ? -1 : 1) * 10 ** exponent(code);
        },
        error(bin) {
            const code = third(cellOf(bin));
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
