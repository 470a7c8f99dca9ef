// Puts the page together.

function footer() {
    const { version = data.version, command_line: command } = data.attributes ?? {};
    const facts = [
        `mcsim ${version}`,
        summary.seed && `seed ${summary.seed}`,
        summary.tally_hash && `tally hash ${summary.tally_hash}`,
    ];
    return html(
        "footer",
        {},
        present(facts).join(" · "),
        command && html("div", {}, html("code", {}, command)),
    );
}

document.title = `${data.name} – mcsim`;
if (data.scene) {
    const viewer = new Viewer();
    document.body.append(
        ...present([
            runHeader(),
            viewer.element,
            capSection(),
            cameraSection(),
            doseSection(),
            energySection(),
            detectorSection(),
            profileSection(),
            deviceSection(),
            summary.scale && scaleSection(),
            footer(),
        ]),
    );
    viewer.load();
} else {
    document.body.append(html("h1", {}, data.name), scaleSection(), footer());
}
