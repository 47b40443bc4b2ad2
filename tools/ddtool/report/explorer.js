// One figure with its controls. Menus and charts are both drawn from `state`, so they cannot disagree.

const PANELS_ON_A_PAGE = 12;
const MOST_KEYS = 300;

// "1 2;3 4;" as rows of numbers, read when first wanted.
function numbersOf(owner, field) {
  const number = (word) => (word === "inf" ? Infinity : Number(word));
  if (typeof owner[field] === "string") owner[field] = owner[field].split(";").slice(0, -1).map((row) => row.split(" ").map(number));
  return owner[field];
}

function sampleLine(stroke, dashes = "") {
  return () => svg("path", { d: "M0 6H24", stroke, "stroke-width": 2, "stroke-dasharray": dashes });
}

class Explorer {
  static count = 0;

  constructor(figure) {
    this.figure = figure;
    this.id = `figure${Explorer.count++}`;
    const kept = history.state?.stamp === data.stamp && history.state[this.id];
    this.state = kept || { view: 0, metric: 0, kind: "lines", y: "auto", x: "auto", page: 0, hidden: [], zoom: null };
    this.parts = Object.fromEntries(["controls", "legend", "panels"].map((name) => [name, html("div", { class: name })]));
    this.caption = html("figcaption", {});
    this.node = html("figure", {}, figure.title && html("h3", {}, figure.title), Object.values(this.parts), this.buttons(), this.caption);
    let width = 0;
    // A phone's address bar changes only the height, and must not take the cursor away.
    const redraw = () => width !== this.node.clientWidth && ((width = this.node.clientWidth), this.draw());
    addEventListener("resize", redraw);
    addEventListener("DOMContentLoaded", redraw);
  }

  get view() {
    return this.figure.views[this.state.view];
  }

  get isHeat() {
    return this.state.kind === "heat" && this.view.curves.length > 1;
  }

  // The browser keeps the state with the page, for Back and for a reload.
  change(changes) {
    Object.assign(this.state, changes);
    history.replaceState({ ...(history.state?.stamp === data.stamp ? history.state : {}), stamp: data.stamp, [this.id]: this.state }, "");
    const focused = this.node.contains(document.activeElement) && document.activeElement.dataset.key;
    this.draw();
    if (focused) this.node.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }

  menu(label, name, options, chosen, changesFor) {
    if (options.length < 2) return null;
    const select = html("select", { name, "data-key": name, autocomplete: "off" }, options.map(([value, text]) => html("option", { value }, text)));
    select.value = chosen;
    select.addEventListener("change", () => this.change(changesFor(options[select.selectedIndex][0])));
    return html("label", {}, label, select);
  }

  menus() {
    const { state, view, figure: { views, rows } } = this;
    const scales = [["auto", "automatic"], ["linear", "linear"], ["log", "logarithmic"]];
    const xs = [...new Set(views.map(({ x }) => x.label))];
    const viewOf = (x, title) => ({ view: [title, undefined].map((wanted) => views.findIndex((one) => one.x.label === x && (wanted ?? one.curveTitle) === one.curveTitle)).find((i) => i >= 0), page: 0, hidden: [], zoom: null });
    const pages = Array.from({ length: Math.ceil(view.panels.length / PANELS_ON_A_PAGE) }, (_, page) => [page, `from ${view.panels[page * PANELS_ON_A_PAGE].title}`]);
    return [
      this.menu("Metric", "metric", rows.map((row, i) => [i, row.metrics.filter(({ isLimit }) => !isLimit).map(({ label }) => label).join(", ")]), state.metric, (metric) => ({ metric, zoom: state.zoom && { x: state.zoom.x } })),
      this.menu("Along x", "along", xs.map((x) => [x, x]), view.x.label, (x) => viewOf(x, view.curveTitle)),
      this.menu(this.isHeat ? "Upwards" : "Colours", "curves", views.filter(({ x }) => x.label === view.x.label).map(({ curveTitle }) => [curveTitle, curveTitle]), view.curveTitle, (title) => viewOf(view.x.label, title)),
      view.curves.length > 1 && this.menu("Chart", "kind", [["lines", "curves"], ["heat", "heat map"]], state.kind, (kind) => ({ kind, zoom: null })),
      this.menu(this.isHeat ? "Colour scale" : "Vertical scale", "y", scales, state.y, (y) => ({ y, zoom: null })),
      view.x.names.length === 0 && this.menu("Horizontal scale", "x", scales, state.x, (x) => ({ x, zoom: null })),
      this.menu("Panels", "page", pages, state.page, (page) => ({ page })),
    ];
  }

  buttons() {
    const button = (name, label, act) => {
      const node = html("button", { type: "button", name }, label);
      node.addEventListener("click", act);
      return node;
    };
    return html(
      "div",
      { class: "controls" },
      button("in", "Zoom in", () => this.zoom(0.5)),
      button("out", "Zoom out", () => this.zoom(2)),
      button("reset", "Show all", () => this.change({ zoom: null, hidden: [] })),
      button("svg", "Save SVG", () => save("figure.svg", "image/svg+xml", svgText(this.panels, this.keys(12).filter((key) => !this.state.hidden.includes(key.curve)), this.statement()))),
      button("csv", "Save CSV", () => save("figure.csv", "text/csv", csvText(this.figure, this.view, this.panels))),
    );
  }

  // About the point that was last read, if it is in view.
  zoom(factor) {
    const scale = this.panels[0].chart.xScale;
    const centre = this.lastX !== undefined && scale.holds(this.lastX) ? scale.share(this.lastX) : 0.5;
    const x = [centre - factor / 2, centre + factor / 2].map((share) => scale.atShare(share));
    const isWhole = this.wholeX.share(x[1]) - this.wholeX.share(x[0]) > 0.999;
    if (x[1] - x[0] > 1e-6 * Math.abs(x[1])) this.change({ zoom: isWhole ? null : { x } });
  }

  seriesOf(panel) {
    const { view, figure, state } = this;
    const metrics = figure.rows[state.metric].metrics.slice(0, this.isHeat ? 1 : undefined);
    const troubles = numbersOf(figure, "troubles");
    return panel.lines.filter((line) => this.isHeat || !state.hidden.includes(line.curve)).flatMap((line) => metrics.map((metric, i) => ({
      curve: view.curves[line.curve],
      row: line.curve,
      metric: metric.label,
      isFirstMetric: i === 0,
      colour: view.curves.length > 1 ? view.curves[line.curve].colour : figure.colours[i % figure.colours.length],
      dashes: DASHES[i % DASHES.length],
      markers: line.markers,
      dots: numbersOf(line, metric.isLimit ? "level" : "dots").map(([point, x]) => {
        const [[y, low, high, seeds], [failed, caveats]] = [numbersOf(metric, "bands")[point], troubles[point]];
        return { x, y, low, high, seeds, failed, caveats };
      }).filter((dot) => Number.isFinite(dot.y) || (i === 0 && dot.failed > 0)),
    }))).filter((series) => series.dots.length > 0);
  }

  // The legend's entries, with at most so many of the curves.
  keys(mostCurves) {
    const { view, figure, isHeat } = this;
    const series = this.panels.flatMap(({ chart }) => chart.series);
    const isAny = (field) => series.some(({ dots }) => dots.some((dot) => dot[field] > 0));
    const metrics = new Map(series.map((one) => [one.metric, one]));
    const markers = new Map(series.flatMap((one) => one.markers).filter(({ x }) => this.panels[0].chart.xScale.holds(x)).map((marker) => [marker.label, marker.kind]));
    const hasCurves = view.curves.length > 1 && !isHeat;
    const ink = isHeat ? OVER_HEAT : "#555";
    return [
      hasCurves && { label: view.curveTitle },
      hasCurves && spreadOver(view.curves.length, mostCurves).map((curve) => ({ label: view.curves[curve].label, sample: sampleLine(view.curves[curve].colour), curve })),
      metrics.size > 1 && [...metrics].map(([label, one]) => ({ label, sample: sampleLine(hasCurves ? "#333" : one.colour, one.dashes) })),
      [...markers].map(([label, kind]) => ({ label, sample: sampleLine(ink, MARKER_DASHES[kind]) })),
      isAny("failed") && { label: figure.failure, sample: () => cross(12, 6, ink) },
      isAny("caveats") && { label: figure.caveat, sample: () => ring(12, 6, ink) },
    ].flat().filter((key) => key);
  }

  legendEntry({ label, sample, curve }) {
    if (!sample) return html("strong", {}, label);
    const content = [svg("svg", { width: 24, height: 12 }, sample()), label];
    if (curve === undefined) return html("span", {}, content);
    const { hidden } = this.state;
    const node = html("button", { type: "button", "data-key": `curve${curve}`, "aria-pressed": !hidden.includes(curve) }, content);
    node.addEventListener("click", () => this.change({ hidden: hidden.includes(curve) ? hidden.filter((other) => other !== curve) : [...hidden, curve] }));
    return node;
  }

  statement() {
    const counts = new Set(this.panels.flatMap(({ chart }) => chart.series.flatMap(({ dots }) => dots.map((dot) => dot.seeds))).filter((seeds) => seeds > 0));
    const [least, most] = [Math.min(...counts), Math.max(...counts)];
    const { centre, band } = this.figure;
    const statistic = most > 1 ? `${centre}${this.isHeat ? "" : ` and ${band}`} of ${least < most ? `${least} to ` : ""}${most} seeds` : most === 1 ? "one seed" : "no values";
    return `${statistic[0].toUpperCase()}${statistic.slice(1)}${data.where.length > 0 ? `, where ${data.where.join(" and ")}` : ""}.`;
  }

  draw() {
    const { state, view, parts, isHeat } = this;
    const row = this.figure.rows[state.metric];
    const isLog = (choice, usual) => (choice === "auto" ? usual : choice === "log");
    const shown = view.panels.slice(state.page * PANELS_ON_A_PAGE, (state.page + 1) * PANELS_ON_A_PAGE).map((panel) => ({ title: panel.title, series: this.seriesOf(panel), slot: html("div", {}) }));
    const dots = shown.flatMap(({ series }) => series.flatMap((one) => one.dots));
    const scaleOfX = (range) => new Scale(dots.map((dot) => dot.x), { ...view.x, log: isLog(state.x, view.x.log), margin: 0.025, range });
    const xScale = scaleOfX(state.zoom?.x);
    this.wholeX = scaleOfX();
    const heights = dots.filter((dot) => xScale.holds(dot.x)).flatMap((dot) => (isHeat ? [dot.y] : [dot.y, dot.low, dot.high]));
    const yScale = new Scale(heights, { label: isHeat ? row.metrics[0].label : row.label, log: isLog(state.y, row.log), floor: row.floor, range: state.zoom?.y, margin: isHeat ? 0 : 0.05 });
    const rows = isHeat ? new Scale([0, view.curves.length - 1], { label: view.curveTitle, names: view.curves.map(({ label }) => label) }) : null;

    // The old charts hold the page's height until the new ones are in, so that it does not scroll.
    parts.panels.style.minHeight = `${parts.panels.offsetHeight}px`;
    parts.panels.replaceChildren(...shown.map(({ slot }) => slot));
    this.panels = shown.map(({ title, series, slot }, i) => {
      const chart = new Chart({ title, series, xScale, yScale, rows, width: slot.clientWidth });
      chart.node.dataset.key = `chart${i}`;
      slot.append(chart.node);
      addReading(chart, this);
      return { title, chart };
    });
    parts.panels.style.minHeight = "";
    parts.controls.replaceChildren();
    fill(parts.controls, {}, this.menus());
    parts.legend.replaceChildren(...this.keys(MOST_KEYS).map((key) => this.legendEntry(key)));
    this.caption.textContent = `${this.statement()} Point, tap or use the arrow keys to read values; drag or press + and − to zoom.`;
    document.getElementById("tip").hidden = true;
  }

  describe(series, dot) {
    const { view, figure } = this;
    return [
      `${series.metric} ${numberLabel(dot.y)}`,
      `${view.x.label} ${view.x.names[dot.x] ?? dot.x}`,
      view.curveTitle && `${view.curveTitle} ${series.curve.label}`,
      dot.seeds > 1 && `${figure.centre} of ${dot.seeds} seeds, band ${numberLabel(dot.low)} to ${numberLabel(dot.high)}`,
      dot.failed > 0 && `${figure.failure}: ${dot.failed}`,
      dot.caveats > 0 && `in ${dot.caveats}, ${figure.caveat}`,
    ].filter((line) => line).join("\n");
  }
}
