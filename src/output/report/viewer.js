// The slices together, with the controls that choose what they show.

const noLight = 0x9aa0a8;
const mediumName = (medium) => data.scene.media[medium - 1]?.name ?? `medium ${medium}`;

function colourBar(anchors, low, high, title, tickText, id = "ramp") {
    const stop = (colour, i) =>
        svg("stop", { offset: i / (anchors.length - 1), "stop-color": cssColour(colour) });
    return drawing(
        620,
        60,
        title,
        svg("linearGradient", { id }, anchors.map(stop)),
        svg("rect", { x: 30, y: 0, width: 560, height: 16, fill: `url(#${id})` }),
        bottomAxis(logScale(low, high, 30, 590, tickText), 16, title),
    );
}

const valueMeaning = ({ quantity, units }) =>
    quantity === "Dose"
        ? "over the whole time window"
        : units === "mm"
          ? "mean paths"
          : "per unit of energy that entered the tissue";

function timeSpan([first, end]) {
    const at = (gate) => number((data.scene.time.start + gate * data.scene.time.step) * 1e9);
    return `${at(first)} to ${at(end)} ns`;
}

/** From 1, by the input's levels or else by the top five powers of ten; 0 for no light. */
function doseBand(dose, peak) {
    const levels = data.scene.dose_levels;
    const passed = levels.length
        ? levels.filter((level) => level <= dose).length
        : Math.max(Math.floor(Math.log10(dose)) - Math.floor(peak) + 5, 0);
    return dose > 0 ? 1 + passed : 0;
}

class Viewer {
    constructor() {
        this.voxel = data.view.focus.map(Math.floor);
        this.slices = data.view.planes.map((plane) => new Slice(plane, this));
        this.key = html("div", { id: "key" });
        this.readout = html("p", { id: "readout" });
        this.remarks = html("p", { id: "remarks", class: "note" });
        this.element = section(
            "volume",
            data.volumes.fields.length ? "Light in the tissue" : "The scene",
            this.makeControls(),
            html(
                "div",
                { class: "slices" },
                this.slices.map((slice) => slice.element),
            ),
            this.key,
            this.readout,
            this.remarks,
        );
    }

    makeControls() {
        const { fields, gate_groups: groups } = data.volumes;
        const [load, draw] = [() => this.load(), () => this.draw()];
        const control = (id, type, input, more) => (this[id] = html("input", { id, type, input, ...more }));
        const mode = (id, text, checked = false) =>
            html("label", {}, control(id, "radio", draw, { name: "mode", checked }), text);
        const option = (field) => html("option", {}, [field.quantity, field.name].filter(Boolean).join(": "));
        this.choice = html(
            "select",
            { id: "field", "aria-label": "Volume", change: load },
            fields.map(option),
        );
        this.gateText = html("output", {});
        this.decadesText = html("output", {});
        control("gate", "range", load, { min: -1, max: groups.length - 1, value: -1 });
        control("decades", "range", draw, { min: 1, max: 16 });
        const modes = [
            mode(
                "showValue",
                fields.every((field) => field.quantity === "Fluence") ? "Fluence" : "Value",
                true,
            ),
            mode("showError", "Relative error"),
            mode("showMedia", "Media", fields.length === 0),
        ];
        return html(
            "div",
            { class: "controls" },
            fields.length > 1 && this.choice,
            fields.length > 0 && [modes, html("label", {}, "Decades", this.decades, this.decadesText)],
            html("label", {}, control("outlines", "checkbox", draw, { checked: true }), "Outlines"),
            html(
                "label",
                {},
                control("markers", "checkbox", draw, { checked: true }),
                "Sources and detectors",
            ),
            fields.length > 0 && groups.length > 0 && html("label", {}, "Time", this.gate, this.gateText),
        );
    }

    /** Unpacks what the controls ask for. An answer that a later request has overtaken is dropped. */
    async load() {
        const [index, group] = [this.choice.selectedIndex, this.gate.valueAsNumber];
        const request = (this.request = {});
        this.element.ariaBusy = "true";
        this.labels ??= await loadLabels();
        if (index >= 0) {
            const total = this.index === index ? this.total : await loadField(index, -1);
            const shown = group < 0 ? total : await loadField(index, group);
            if (request !== this.request) {
                return;
            }
            if (!this.total) {
                this.decades.value = clamp(Math.ceil(total.decades), 2, 8);
            }
            Object.assign(this, { index, group, total, shown, field: data.volumes.fields[index] });
            this.showError.disabled = !this.field.errors;
            this.showValue.checked ||= this.showError.checked && !this.field.errors;
        }
        this.draw();
        this.element.ariaBusy = "false";
    }

    /** Where slices meet in a voxel, in fractional indices. That is the same place in every voxel. */
    crossing(voxel = this.voxel) {
        return voxel.map((index, axis) => index + (data.view.focus[axis] % 1));
    }

    moveTo(voxel) {
        this.voxel = voxel;
        this.draw();
    }

    /** The colour of tissue by its bin and medium, and the key. All gates share the scale of their sum. */
    colouring() {
        if (this.showMedia.checked) {
            const entries = data.scene.media.map((medium) => [
                cssColour(mediumColour(medium.label)),
                medium.name,
            ]);
            return { colourOf: (_, medium) => mediumColour(medium), key: legend(entries.slice(0, 36)) };
        }
        const ifTallied = (colourOf) => (bin) => (bin ? colourOf(bin) : data.colours.untallied);
        if (this.showError.checked) {
            const scale = [data.colours.error, -3, 0];
            const colour = logColours(...scale);
            return {
                colourOf: ifTallied((bin) =>
                    this.shown.value(bin) ? colour(this.shown.error(bin)) : noLight,
                ),
                key: colourBar(
                    ...scale,
                    "Relative standard error (grey: no light)",
                    (d) => `${10 ** (d + 2)} %`,
                ),
            };
        }
        const scale = [data.colours.light, this.total.peak - this.decades.valueAsNumber, this.total.peak];
        const colour = logColours(...scale);
        const title = `${this.field.quantity}${this.total.signed ? ", magnitude" : ""}`;
        return {
            colourOf: ifTallied((bin) => colour(Math.abs(this.shown.value(bin)))),
            key: colourBar(...scale, `${title} (${prettyUnits(this.field.units)})`),
        };
    }

    showsDose() {
        return this.field?.quantity === "Dose" && this.showValue.checked;
    }

    draw() {
        if (!this.labels || (data.volumes.fields.length > 0 && !this.shown)) {
            return;
        }
        const { colourOf, key } = this.colouring();
        const bandOf = this.showsDose() && ((bin) => doseBand(this.shown.value(bin), this.total.peak));
        for (const slice of this.slices) {
            slice.draw(colourOf, { outlines: this.outlines.checked, markers: this.markers.checked, bandOf });
        }
        this.key.replaceChildren(key);
        this.decades.disabled = !this.showValue.checked;
        this.decadesText.value = this.decades.value;
        this.gateText.value = this.group >= 0 ? timeSpan(data.volumes.gate_groups[this.group]) : "all gates";
        this.remarks.textContent = this.remarksText();
        this.describe(null);
    }

    remarksText() {
        const [first, end] = data.volumes.gate_groups[this.group] ?? [0, data.scene.time.gates];
        return present([
            "Point at a slice to read a value, and click to move the other slices there.",
            "Sources are blue and detectors green; those outside a slice are faint.",
            this.shown
                ? `Values are ${valueMeaning(this.field)}, and rounded to 2 % for this page.`
                : "This run kept no fluence volume.",
            this.showsDose() && `White lines are doses of ${data.scene.dose_levels.join(", ") || "each power of ten"}.`,
            this.shown?.step > 1 &&
                `To keep the page small, they are means over blocks of ${this.shown.step} ` +
                    `${data.scene.tally ? "bins" : "voxels"} a side.`,
            data.scene.tally?.partial && !this.showMedia.checked && "Tissue outside the tally is light grey.",
            data.volumes.cuts && `True surfaces are drawn to 1/${data.volumes.cuts.samples} of a voxel.`,
            this.showError.checked &&
                end - first > 1 &&
                "The errors of gates are added in quadrature, which understates that of their sum a little.",
            data.volumes.notes,
        ]).join(" ");
    }

    /** Tells of a point in the slice with that normal, or else of where the slices meet. */
    describe(pointed, normal = data.view.planes[0].normal) {
        if (!this.labels) {
            return;
        }
        const voxel = pointed?.map(Math.floor) ?? this.voxel;
        const point = pointed && this.labels.isCut(pointed) ? pointed : this.crossing(voxel);
        const medium = this.labels.at(point, normal);
        const { axes, order } = data.view;
        const place = order.map((i) => number(millimetres(axes[i], coordinateOf(axes[i], point[i])), 5));
        const parts = [`(${place.join(", ")}) mm`, medium ? mediumName(medium) : "outside"];
        const bin = binOf(voxel);
        if (medium && this.shown && !bin) {
            parts.push("not tallied");
        } else if (medium && this.shown) {
            const error = 100 * this.shown.error(bin);
            const value = `${number(this.shown.value(bin), 2)} ${prettyUnits(this.field.units).replace(/^1\//, "/")}`;
            parts.push(error ? `${value} ± ${number(error, 2)} %` : value);
        }
        this.readout.textContent = parts.join("  ·  ");
    }
}
