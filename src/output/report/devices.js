// How the devices shared a run, and what `mcsim scale` measured.

function deviceSection() {
    const devices = (summary.devices ?? []).map((device, i) => ({ ...device, colour: seriesColour(i) }));
    const busy = devices.filter((device) => device.timeline?.length > 0);
    const [start, end] = extent(busy.flatMap((device) => device.timeline.flat()));
    const [unit, factor] = end - start < 1 ? ["ms", 1e3] : ["s", 1];
    const sinceStart = (span) => span.map((time) => (time - start) * factor);
    const rows = busy.map(({ name, timeline, colour }) => ({
        name,
        spans: timeline.map(sinceStart),
        colour,
    }));
    const photons = sum(devices.map((device) => device.photons));
    const phases = Object.entries(summary.seconds ?? {}).map(
        ([phase, seconds]) => `${phase} ${duration(seconds)}`,
    );
    return (
        devices.length > 0 &&
        section(
            "devices",
            "Devices",
            table(devices, [
                ["Device", (device) => [swatch(device.colour), device.name]],
                ["Photons", (device) => count(device.photons)],
                ["Share (%)", (device) => number((100 * device.photons) / photons, 3)],
                ["Busy", (device) => duration(device.busy_seconds)],
                ["Photons per ms", (device) => count(device.photons / device.busy_seconds / 1e3)],
            ]),
            rows.length > 0 &&
                spanChart("When each device was busy", rows, `Time from the first launch (${unit})`),
            note(phases.length > 0 && `Time taken: ${phases.join(", ")}.`),
        )
    );
}

function scaleSection() {
    const { scale } = summary;
    const isJoint = (run) => run.devices.length > 1;
    const runName = (run) =>
        isJoint(run)
            ? `Devices ${run.devices.join(", ")} together`
            : `Device ${run.devices[0]} alone: ${run.names?.[0] ?? ""}`;
    const bar = (name, rate, colour) => ({ name: `${name} (${count(rate)})`, spans: [[0, rate]], colour });
    const bars = scale.runs.map((run) =>
        bar(runName(run), run.photons_per_ms, seriesColour(isJoint(run) ? 1 : 0)),
    );
    const alone = scale.runs.filter((run) => !isJoint(run));
    if (alone.length > 1) {
        bars.push(
            bar(
                "Ideal: the sum of the devices alone",
                sum(alone.map((run) => run.photons_per_ms)),
                "#c3c8d0",
            ),
        );
    }
    return section(
        "scale",
        "One device against several",
        html("p", {}, scale.verdict),
        figures([
            [`${number(scale.speedup, 3)} ×`, "speed-up"],
            [`${number(100 * scale.efficiency, 3)} %`, "efficiency"],
            [count(scale.photons), "photons in each run"],
            [scale.identical ? "identical" : "different", "tallies in all runs"],
        ]),
        spanChart("Transport speed", bars, "Photons per ms"),
        table(scale.runs, [
            ["Run", runName],
            ["Transport", (run) => duration(run.transport_seconds)],
            ["In all", (run) => duration(run.total_seconds)],
            ["Speed-up", (run) => number(run.speedup, 3)],
            ["Shares (%)", (run) => run.shares?.map((share) => number(100 * share, 3)).join(" : ")],
            ["Tally hash", (run) => html("code", {}, run.tally_hash)],
        ]),
    );
}
