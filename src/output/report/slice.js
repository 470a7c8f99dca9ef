// One slice through the volume: its image, axes, markers and slider.

const shortestSide = 40; // pixels, to which a thinner axis is stretched
const millimetres = (axis, coordinate) => axis.origin + coordinate * axis.step;
const lengthOf = (axis) => axis.faces.at(-1);
const thicknessOf = (axis, slice) => axis.faces[slice + 1] - axis.faces[slice];

/** From a fractional index to grid units. */
function coordinateOf(axis, place) {
    const slice = Math.min(Math.floor(place), axis.size - 1);
    return axis.faces[slice] + (place - slice) * thicknessOf(axis, slice);
}

/** The fractional index at a share of the axis's length. */
function placeOf(axis, share) {
    const coordinate = share * lengthOf(axis);
    let [slice, end] = [0, axis.size];
    while (end - slice > 1) {
        const middle = (slice + end) >> 1;
        [slice, end] = axis.faces[middle] <= coordinate ? [middle, end] : [slice, middle];
    }
    return slice + (coordinate - axis.faces[slice]) / thicknessOf(axis, slice);
}

class Slice {
    /** `viewer` has the voxel that all slices go through, and is told when the reader moves or points. */
    constructor(plane, viewer) {
        const { axes, planes } = data.view;
        const longest = Math.max(...axes.map(lengthOf));
        this.scale = (planes.length === 1 ? 600 : 350) / longest;
        const pixels = (axis) => Math.max(shortestSide, this.scale * lengthOf(axis));
        Object.assign(this, { plane, viewer, across: axes[plane.across], upright: axes[plane.upright] });
        Object.assign(this, { left: 56, top: 30, width: pixels(this.across), height: pixels(this.upright) });
        this.outer = [this.left + this.width + 14, this.top + this.height + 46];
        this.canvas = this.makeCanvas();
        this.markers = svg("svg", { style: "overflow:hidden" }); // a wide detector must not cover the page
        this.position = html("output", {});
        this.slider = html("input", {
            type: "range",
            id: `slice-${"xyz"[plane.normal]}`,
            min: 0,
            max: axes[plane.normal].size - 1,
            input: () => viewer.moveTo(viewer.voxel.with(plane.normal, this.slider.valueAsNumber)),
        });
        const overlay = drawing(...this.outer, "A slice through the volume", this.axisMarks(), this.markers);
        const pointer = {
            pointermove: (event) => viewer.describe(this.pointUnder(event), plane.normal),
            click: (event) => viewer.moveTo(this.pointUnder(event)?.map(Math.floor) ?? viewer.voxel),
        };
        this.element = html(
            "figure",
            { style: `flex:${this.outer[0]} 1 0;max-width:${1.2 * this.outer[0]}px` },
            html("div", { class: "stack", ...pointer }, this.canvas, overlay),
            planes.length > 1 && html("label", {}, this.position, this.slider),
        );
    }

    makeCanvas() {
        const percent = (length, axis) => `${(100 * length) / this.outer[axis]}%`;
        return html("canvas", {
            width: Math.round(2 * this.width),
            height: Math.round(2 * this.height),
            style:
                `left:${percent(this.left, 0)};top:${percent(this.top, 1)};` +
                `width:${percent(this.width, 0)};height:${percent(this.height, 1)}`,
        });
    }

    axisMarks() {
        const { left, top, width, height, across, upright } = this;
        const scale = (axis, [from, to]) => {
            const tickGap = Math.min(50, Math.abs(to - from) / 2.5); // a short axis needs two ticks too
            return linearScale(axis.origin, millimetres(axis, lengthOf(axis)), from, to, tickGap);
        };
        const title = (axis) =>
            `${axis.name} (mm${this.scale * lengthOf(axis) < shortestSide ? ", stretched" : ""})`;
        const sides = across.leftward ? [left + width, left] : [left, left + width];
        const ends = upright.downward ? [top, top + height] : [top + height, top];
        return [
            svg("rect", { class: "axis", x: left, y: top, width, height }),
            bottomAxis(scale(across, sides), top + height, title(across)),
            leftAxis(scale(upright, ends), left, title(upright)),
        ];
    }

    /** The fractional index at a share of the width, from the left. */
    placeAcross(right) {
        return placeOf(this.across, this.across.leftward ? 1 - right : right);
    }

    /** The same at a share of the height, from the top. */
    placeUpright(down) {
        return placeOf(this.upright, this.upright.downward ? down : 1 - down);
    }

    /** In fractional indices; null if the pointer is beside the image. */
    pointUnder(event) {
        const box = this.canvas.getBoundingClientRect();
        const right = (event.clientX - box.left) / box.width;
        const down = (event.clientY - box.top) / box.height;
        const point = this.viewer.crossing();
        point[this.plane.across] = this.placeAcross(right);
        point[this.plane.upright] = this.placeUpright(down);
        return [right, down].every((share) => share > 0 && share < 1) ? point : null;
    }

    /** Where a point in grid units is drawn. One beyond the slice goes to its edge. */
    project(point) {
        const along = clamp(point[this.plane.across] / lengthOf(this.across), 0, 1);
        const up = clamp(point[this.plane.upright] / lengthOf(this.upright), 0, 1);
        return [
            this.left + this.width * (this.across.leftward ? 1 - along : along),
            this.top + this.height * (this.upright.downward ? up : 1 - up),
        ];
    }

    /** Of the slice along its normal, in grid units. */
    depth() {
        return coordinateOf(data.view.axes[this.plane.normal], this.viewer.crossing()[this.plane.normal]);
    }

    draw(colourOf, { outlines, markers, bandOf }) {
        const { normal } = this.plane;
        const axis = data.view.axes[normal];
        this.slider.value = this.viewer.voxel[normal];
        this.position.value = `${axis.name} = ${number(millimetres(axis, this.depth()), 5)} mm`;
        this.paint(colourOf, outlines, bandOf);
        this.markers.replaceChildren(
            ...(markers ? data.view.markers.map((marker) => this.markerSign(marker)) : []),
        );
    }

    /** `bandOf`, if given, counts the isodose levels below a bin's value. A line runs where that changes. */
    paint(colourOf, outlines, bandOf) {
        const { width, height } = this.canvas;
        const image = new ImageData(width, height);
        const pixels = new DataView(image.data.buffer);
        const { labels } = this.viewer;
        const columns = Array.from({ length: width }, (_, x) => this.placeAcross((x + 0.5) / width));
        const point = this.viewer.crossing();
        const regions = new Int32Array(width * height); // the medium, or its complement outside the tally
        const bands = new Int16Array(width * height); // 0 where there is no dose
        for (let y = 0, at = 0; y < height; y++) {
            point[this.plane.upright] = this.placeUpright((y + 0.5) / height);
            let [column, bin, isCut, medium, colour, band] = [-1, null, false, 0, 0, 0];
            for (let x = 0; x < width; x++, at++) {
                point[this.plane.across] = columns[x];
                const isNewVoxel = Math.floor(columns[x]) !== column;
                if (isNewVoxel) {
                    column = Math.floor(columns[x]);
                    bin = binOf(point.map(Math.floor));
                    isCut = labels.isCut(point);
                }
                const found = isNewVoxel || isCut ? labels.at(point, this.plane.normal) : medium;
                if (isNewVoxel || found !== medium) {
                    medium = found;
                    colour = medium ? colourOf(bin, medium) : data.colours.outside;
                    band = medium && bin && bandOf ? bandOf(bin) : 0;
                }
                const region = (regions[at] = bin ? medium : ~medium);
                const edge =
                    (x > 0 && region !== regions[at - 1]) || (y > 0 && region !== regions[at - width]);
                const ink = ((colour >> 8) & 255) > 150 ? 0x101318 : 0xffffff;
                bands[at] = band;
                const passes = (other) => bands[other] > 0 && bands[other] !== band;
                const isodose = band > 0 && ((x > 1 && passes(at - 2)) || passes(at - 2 * width));
                const shown = isodose ? 0xffffff : outlines && edge ? mixColours(colour, ink, 0.55) : colour;
                pixels.setUint32(4 * at, (shown << 8) | 255);
            }
        }
        this.canvas.getContext("2d").putImageData(image, 0, 0);
    }

    /** An arrow for a beam seen from the side, else a ring; and the outline, if there is one. */
    markerShape(marker, radius) {
        const [x, y] = this.project(marker.centre);
        const right = marker.direction[this.plane.across] * (this.across.leftward ? -1 : 1);
        const down = marker.direction[this.plane.upright] * (this.upright.downward ? 1 : -1);
        const transform = `translate(${x} ${y}) rotate(${(Math.atan2(down, right) * 180) / Math.PI})`;
        return [
            Math.hypot(right, down) < 0.5
                ? svg("circle", { cx: x, cy: y, r: radius })
                : svg("path", { d: "M-24 0H-1M-9 -5L-1 0L-9 5", transform }),
            marker.outline.length > 0 &&
                svg("path", { d: through(marker.outline.map((p) => this.project(p))) + "Z" }),
        ];
    }

    markerSign(marker) {
        const { normal } = this.plane;
        const reach = Math.max(
            marker.radius,
            ...marker.outline.map((p) => Math.abs(p[normal] - marker.centre[normal])),
        );
        const thickness = thicknessOf(data.view.axes[normal], this.viewer.voxel[normal]);
        const cut = Math.abs(marker.centre[normal] - this.depth()) <= reach + thickness;
        const colour = cssColour(marker.source ? data.colours.source : data.colours.detector);
        const radius = Math.max(3.5, marker.radius * this.scale);
        const [x, y] = this.project(marker.centre);
        const stroked = (stroke, width) =>
            svg("g", { fill: "none", stroke, "stroke-width": width }, this.markerShape(marker, radius));
        const style = `fill:${colour};stroke:#101318;stroke-width:3;paint-order:stroke;font-weight:600`;
        const numberY = y - radius - 16 < this.top ? y + radius + 14 : y - radius - 5;
        return svg(
            "g",
            {
                class: marker.source ? "source" : "detector",
                opacity: cut ? 1 : 0.35,
                "stroke-linejoin": "round",
            },
            stroked("#101318", 3.4),
            stroked(colour, 1.8),
            cut &&
                (!marker.source || data.scene.sources > 1) &&
                label(x, numberY, "middle", marker.number, { style }),
        );
    }
}
