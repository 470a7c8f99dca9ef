// One slice through the volume: its image, axes, markers and slider.

const millimetres = (axis, coordinate) => axis.origin + coordinate * axis.step;

class Slice {
    /** `viewer` has the voxel that all slices go through, and is told when the reader moves or points. */
    constructor(plane, viewer) {
        const { axes, planes } = data.view;
        const longest = Math.max(...axes.map((axis) => axis.size));
        const pixels = (axis) => Math.max(40, ((planes.length === 1 ? 600 : 350) * axis.size) / longest);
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
            pointermove: (event) => viewer.describe(this.voxelUnder(event)),
            click: (event) => viewer.moveTo(this.voxelUnder(event) ?? viewer.voxel),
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
        const scale = (axis, from, to) => linearScale(axis.origin, millimetres(axis, axis.size), from, to);
        const ends = upright.downward ? [top, top + height] : [top + height, top];
        return [
            svg("rect", { class: "axis", x: left, y: top, width, height }),
            bottomAxis(scale(across, left, left + width), top + height, `${across.name} (mm)`),
            leftAxis(scale(upright, ...ends), left, `${upright.name} (mm)`),
        ];
    }

    /** The voxel at shares of the width and the height, from the top left corner. */
    voxelAt(right, down) {
        const voxel = this.viewer.voxel.slice();
        voxel[this.plane.across] = Math.floor(right * this.across.size);
        voxel[this.plane.upright] = Math.floor((this.upright.downward ? down : 1 - down) * this.upright.size);
        return voxel;
    }

    voxelUnder(event) {
        const box = this.canvas.getBoundingClientRect();
        const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
        return shares.every((share) => share > 0 && share < 1) ? this.voxelAt(...shares) : null;
    }

    /** Where a point of the grid is drawn. One beyond the slice goes to its edge. */
    project(point) {
        const up = clamp(point[this.plane.upright] / this.upright.size, 0, 1);
        return [
            this.left + this.width * clamp(point[this.plane.across] / this.across.size, 0, 1),
            this.top + this.height * (this.upright.downward ? up : 1 - up),
        ];
    }

    draw(colourOf, { outlines, markers }) {
        const { normal } = this.plane;
        const axis = data.view.axes[normal];
        this.slider.value = this.viewer.voxel[normal];
        this.position.value = `${axis.name} = ${number(millimetres(axis, this.viewer.voxel[normal] + 0.5), 5)} mm`;
        this.paint(colourOf, outlines);
        this.markers.replaceChildren(
            ...(markers ? data.view.markers.map((marker) => this.markerSign(marker)) : []),
        );
    }

    paint(colourOf, outlines) {
        const { width, height } = this.canvas;
        const image = new ImageData(width, height);
        const pixels = new DataView(image.data.buffer);
        const media = new Uint32Array(width * height);
        let [column, colour, medium] = [-1, 0, 0];
        for (let at = 0; at < media.length; at++) {
            const [x, y] = [at % width, Math.floor(at / width)];
            const nextColumn = Math.floor(((x + 0.5) / width) * this.across.size);
            if (x === 0 || nextColumn !== column) {
                const voxel = this.voxelAt((x + 0.5) / width, (y + 0.5) / height);
                column = nextColumn;
                medium = this.viewer.labelOf(voxel);
                colour = medium ? colourOf(voxel, medium) : data.colours.outside;
            }
            media[at] = medium;
            const edge =
                outlines && ((x > 0 && medium !== media[at - 1]) || (y > 0 && medium !== media[at - width]));
            const shown = edge
                ? mixColours(colour, ((colour >> 8) & 255) > 150 ? 0x101318 : 0xffffff, 0.55)
                : colour;
            pixels.setUint32(4 * at, (shown << 8) | 255);
        }
        this.canvas.getContext("2d").putImageData(image, 0, 0);
    }

    /** An arrow for a beam seen from the side, else a ring; and the outline, if there is one. */
    markerShape(marker, radius) {
        const [x, y] = this.project(marker.centre);
        const right = marker.direction[this.plane.across];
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
        const cut = Math.abs(marker.centre[normal] - this.viewer.voxel[normal] - 0.5) <= reach + 1;
        const colour = cssColour(marker.source ? data.colours.source : data.colours.detector);
        const radius = Math.max(3.5, (marker.radius * this.width) / this.across.size);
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
