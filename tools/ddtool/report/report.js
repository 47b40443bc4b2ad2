// Builds the page from the JSON that ddtool put in it.

const data = JSON.parse(document.getElementById("data").textContent);

function list(lines) {
  return html("ul", { class: "quiet" }, lines.map((line) => html("li", {}, line)));
}

function choice(label, name, options) {
  const select = html("select", { name }, options.map(([value, text]) => html("option", { value }, text)));
  return html("label", {}, label, select);
}

function legendEntry(label, colour, dashes = "") {
  const line = svg("path", { d: "M0 4H24", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes });
  return html("span", {}, svg("svg", { width: 24, height: 8 }, line), label);
}

function legendOf(figure, row) {
  const lone = figure.curves.length === 1;
  const labels = figure.rows[row].labels;
  const colourOf = (metric) => figure.panels[0].charts[row].find((series) => series.metric === metric).colour;
  const stride = Math.ceil(figure.curves.length / 12);
  const markers = new Map(figure.panels.flatMap((panel) => panel.markers).map((marker) => [marker.label, marker]));
  return [
    !lone && html("strong", {}, figure.curveTitle),
    !lone && figure.curves.filter((_, i) => i % stride === 0).map((curve) => legendEntry(curve.label, curve.colour)),
    labels.length > 1 && labels.map((label, i) => legendEntry(label, lone ? colourOf(i) : "#333", DASHES[i % 4])),
    [...markers].map(([label, marker]) => legendEntry(label, "#777", markerDashes(marker))),
  ];
}

function describeDot(figure, row, series, dot) {
  return [
    `${figure.rows[row].labels[series.metric]} ${dot.y}`,
    `${figure.x.auto.label} ${dot.x}`,
    figure.curveTitle && `${figure.curveTitle} ${figure.curves[series.curve].label}`,
    dot.seeds > 1 && `band ${dot.low} to ${dot.high}, ${dot.seeds} seeds`,
  ].filter((line) => line).join("\n");
}

function figureSection(figure) {
  const scales = [["auto", "automatic"], ["linear", "linear"], ["log", "logarithmic"]];
  const controls = html(
    "div",
    { class: "controls" },
    choice("Metric", "metric", figure.rows.map((row, i) => [i, row.labels.join(", ")])),
    choice("Vertical scale", "y", scales),
    choice("Horizontal scale", "x", scales),
  );
  const legend = html("div", { class: "legend" });
  const slots = figure.panels.map(() => html("div", {}));
  const draw = () => {
    const [row, y, x] = [...controls.querySelectorAll("select")].map((select) => select.value);
    legend.replaceChildren();
    fill(legend, {}, legendOf(figure, row));
    figure.panels.forEach((panel, i) => {
      slots[i].replaceChildren(drawChart({
        panel,
        allSeries: panel.charts[row],
        xScale: figure.x[x],
        yScale: figure.rows[row].y[y],
        width: slots[i].clientWidth,
        describe: (series, dot) => describeDot(figure, row, series, dot),
      }));
    });
  };
  controls.addEventListener("change", draw);
  addEventListener("resize", draw);
  addEventListener("DOMContentLoaded", draw);
  const cut = figure.allPanels > slots.length && ` The first ${slots.length} of ${figure.allPanels} panels; choose others with --where.`;
  const caption = figure.spread[0].toUpperCase() + figure.spread.slice(1);
  return html("figure", {}, figure.title && html("h3", {}, figure.title), controls, legend,
    html("div", { class: "panels" }, slots), html("figcaption", {}, `${caption}.`, cut));
}

function fileSection(file) {
  const facts = Object.entries(file.provenance).map(([name, value]) => `${name}: ${value}`);
  facts.push(`last row stored: ${new Date(1000 * file.updated).toISOString().slice(0, 16).replace("T", " ")} UTC`);
  return html(
    "section",
    {},
    html("h2", {}, file.name),
    html("p", { class: "quiet" }, file.summary),
    file.figures.map(figureSection),
    file.failures.length > 0 && [html("h3", {}, "Failures"), list(file.failures)],
    html("details", {}, html("summary", {}, "Job and provenance"), html("pre", {}, file.job), list(facts)),
  );
}

function claimEntry(claim) {
  const lines = claim.evidence.map((evidence) => evidence.text).concat(claim.advice, claim.source && `in ${claim.source}`);
  return html(
    "div",
    { class: "claim" },
    html("p", {}, html("span", { class: `verdict ${claim.verdict.split(" ")[0]}` }, claim.verdict), claim.prediction),
    list(lines.filter((line) => line)),
  );
}

const tested = data.claims.filter((claim) => claim.evidence.length > 0);
const untested = data.claims.filter((claim) => claim.evidence.length === 0);
document.title = data.title;
fill(document.querySelector("main"), {}, [
  html("h1", {}, data.title),
  data.together && html("section", {}, html("h2", {}, "All files"), figureSection(data.together)),
  data.files.map(fileSection),
  html("h2", {}, "Predictions"),
  html("p", { class: "quiet" }, "From Sa-Couto et al., arXiv:2211.10322. Each figure is a ratio within a seed, averaged geometrically over seeds."),
  tested.map(claimEntry),
  untested.length > 0 && html("details", {}, html("summary", {}, `${untested.length} not tested by this grid`), untested.map(claimEntry)),
  html("h2", {}, "Findings"),
  data.findings.map((found) => [html("p", {}, found.source), list(found.text)]),
]);
