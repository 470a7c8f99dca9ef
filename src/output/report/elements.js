// Building blocks of the page. Text enters the document only through append(), so it is never markup.

const data = JSON.parse(document.getElementById("data").textContent);

function fillElement(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") {
            element.addEventListener(name, value);
        } else if (value !== false) {
            element.setAttribute(name, value);
        }
    }
    element.append(...present(children));
    return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const html = (tag, attributes, ...children) => fillElement(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cssColour = (colour) => "#" + colour.toString(16).padStart(6, "0");
const raised = (text) => [...String(text)].map((c) => (c === "-" ? "⁻" : "⁰¹²³⁴⁵⁶⁷⁸⁹"[c])).join("");
const prettyUnits = (units) => units.replace(/\^(\d)/g, (_, power) => raised(power));
const count = (value) => (Number.isFinite(value) ? Math.round(value).toLocaleString("en-US") : "–");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function number(value, digits = 4) {
    if (!Number.isFinite(value)) {
        return "–";
    }
    if (value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7)) {
        return (value || 0).toLocaleString("en-US", {
            maximumSignificantDigits: digits,
            useGrouping: "min2",
        });
    }
    const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
    return `${Number(mantissa)}×10${raised(Number(exponent))}`;
}

/** A value with its standard error, both cut at the error's second digit. */
function withError(value, error, factor = 1) {
    [value, error] = [(value ?? NaN) * factor, error * factor];
    if (!(error > 1e-7 * Math.abs(value)) || !value) {
        return number(value);
    }
    const exponent = Math.abs(value) < 1e-3 ? Math.floor(Math.log10(Math.abs(value))) : 0;
    const decimals = clamp(1 - Math.floor(Math.log10(error)) + exponent, 0, 8);
    const text = [value, error].map((part) => (part / 10 ** exponent).toFixed(decimals)).join(" ± ");
    return exponent ? `(${text})×10${raised(exponent)}` : text;
}

const duration = (seconds) => (seconds < 1 ? `${number(seconds * 1e3, 3)} ms` : `${number(seconds, 3)} s`);
const note = (text) => text && html("p", { class: "note" }, text);
const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const columns = (...children) => html("div", { class: "columns" }, children);
const titled = (title, ...children) => html("div", {}, html("h3", {}, title), children);
const swatch = (colour) => html("span", { class: "swatch", style: `background:${colour}` });
const legend = (entries) =>
    html(
        "div",
        { class: "legend" },
        entries.map(([colour, name]) => html("span", {}, swatch(colour), name)),
    );
const meter = (share) =>
    html("div", { class: "meter" }, html("div", { style: `width:${clamp(100 * share, 0, 100)}%` }));

/** Headline figures from [value, caption] pairs. */
function figures(pairs) {
    const tile = ([value, caption]) => html("div", {}, html("b", {}, value), html("span", {}, caption));
    return html("div", { class: "figures" }, pairs.filter(Boolean).map(tile));
}

/** A table from [heading, row => cell] pairs. A column is left out if no row has anything for it. */
function table(rows, allColumns) {
    const mostRows = 2000;
    const shown = rows.slice(0, mostRows);
    const used = allColumns.filter(([, cell]) => shown.some((row) => cell(row) && cell(row) !== "–"));
    const head = html(
        "tr",
        {},
        used.map(([heading]) => html("th", {}, heading)),
    );
    const body = shown.map((row) =>
        html(
            "tr",
            {},
            used.map(([, cell]) => html("td", {}, cell(row))),
        ),
    );
    return [
        html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, body))),
        note(rows.length > mostRows && `The first ${count(mostRows)} of ${count(rows.length)} rows.`),
    ];
}
