// Charts across a sweep of wavelengths.

const longSweep = 4; // wavelengths, from which charts serve better than tables

function spectrumChart() {
    const sweep = summary.wavelengths.toSorted((a, b) => a.wavelength - b.wavelength);
    const curve = (name) => ({
        name,
        y: sweep.map((entry) => 100 * entry.energy[name]),
        error: sweep.map((entry) => 100 * (entry.energy_error?.[name] ?? 0)),
    });
    // On a curved surface the two shares miss what leaves through the sides of the voxel steps.
    const { escaped, reflected, transmitted } = sweep[0].energy;
    const leaving = ["reflected", "transmitted", ...(escaped - reflected - transmitted > 0.01 ? ["escaped"] : [])];
    return lineChart({
        title: "Spectrum",
        xTitle: "Wavelength (nm)",
        yTitle: "Share of the light (%)",
        x: sweep.map((entry) => entry.wavelength),
        curves: ["absorbed", ...leaving].filter((name) => name in sweep[0].energy).map(curve),
    });
}

function absorberChart() {
    const sweep = summary.wavelengths;
    const absorbers = data.scene.media.filter(({ label: id }) => sweep.some((at) => at.media?.[id - 1].absorbed > 0));
    const percents = (id, key) => sweep.map((entry) => 100 * (entry.media?.[id - 1][key] ?? 0));
    return (
        sweep.length >= longSweep &&
        absorbers.length > 1 &&
        lineChart({
            title: "Absorbed in each medium",
            xTitle: "Wavelength (nm)",
            yTitle: "Share of the light (%)",
            logarithmic: true,
            x: sweep.map((entry) => entry.wavelength),
            curves: absorbers.slice(0, 16).map(({ label: id, name }) => ({
                name,
                y: percents(id, "absorbed"),
                error: percents(id, "absorbed_error"),
            })),
        })
    );
}

function emissionChart() {
    const sweep = summary.wavelengths.filter((at) => at.wavelength !== summary.fluorescence?.exciting_wavelength);
    const emitted = (key) => sweep.map((entry) => entry[key].emitted);
    return (
        summary.fluorescence &&
        lineChart({
            title: "Emitted",
            xTitle: "Wavelength (nm)",
            yTitle: "Share of the exciting energy",
            x: sweep.map((entry) => entry.wavelength),
            curves: [{ y: emitted("energy"), error: emitted("energy_error") }],
        })
    );
}

/** One curve for each row of a summary's list that is repeated at every wavelength. */
function signalChart(entries, title, key, yTitle, nameOf) {
    const sweep = summary.wavelengths ?? [];
    const each = entries.length / sweep.length;
    const curve = (first, row) => {
        const own = entries.filter((_, i) => i % each === row);
        const name = present([nameOf(first), first.source && `source ${first.source}`]).join(", ");
        return { name, y: own.map((entry) => entry[key]), error: own.map((entry) => entry[`${key}_error`] ?? 0) };
    };
    return (
        sweep.length >= longSweep &&
        lineChart({
            title,
            xTitle: "Wavelength (nm)",
            yTitle,
            logarithmic: true,
            x: sweep.map((entry) => entry.wavelength),
            curves: entries.slice(0, Math.min(each, 16)).map(curve),
            remark: each > 16 && `The first 16 of ${count(each)} curves.`,
        })
    );
}

/** Tables that have rows for every wavelength of a long sweep open only on request. */
const foldedInSweep = (tables) =>
    summary.wavelengths?.length >= longSweep
        ? html("details", {}, html("summary", {}, "The values at each wavelength"), tables)
        : tables;
