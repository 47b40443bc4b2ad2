// Draws one chart as SVG that needs no style sheet, so that it can be saved as it is.

const DASHES = ["", "7 4", "1.5 4", "9 4 1.5 4"];
const MARKER_DASHES = ["5 4", "8 3 1.5 3", "1.5 3"];
const OVER_HEAT = "#e4572e";
const LETTER = 7;

// Children that are strings become text nodes: users' text never passes through a parser.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function words(x, y, anchor, text, more = {}) {
  return svg("text", { x, y, "text-anchor": anchor, fill: "#39414b", "font-size": 12, ...more }, text);
}

function upright(x, y, text) {
  return words(0, 0, "middle", text, { transform: `translate(${x} ${y}) rotate(-90)` });
}

function cross(x, y, stroke) {
  return svg("path", { class: "failure", d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, stroke, "stroke-width": 1.5 });
}

function ring(x, y, stroke) {
  return svg("circle", { class: "caveat", cx: x, cy: y, r: 5, fill: "none", stroke, "stroke-width": 1.2 });
}

// `series` have their dots, colour, dashes and markers. With `rows`, which names them upwards, it is a heat map.
class Chart {
  static count = 0;

  constructor({ title, series, xScale, yScale, rows, width }) {
    const height = Math.min(Math.max(0.55 * width, 260), 400);
    const upward = rows ?? yScale;
    const upTicks = upward.ticks(6);
    const room = (scale, ticks) => 30 + LETTER * Math.max(4, ...ticks.map((value) => scale.text(value).length));
    const barTicks = rows ? this.barTicks(yScale) : [];
    const box = { left: room(upward, upTicks), right: width - (rows ? 24 + room(yScale, barTicks) : 20), top: title ? 24 : 8, bottom: height - 42 };
    Object.assign(this, { series, xScale, yScale, rows, box });
    const clip = `clip${Chart.count++}`;
    this.cursor = svg("circle", { class: "cursor", r: 0, fill: "none", stroke: rows ? "#fff" : "#1d232b", "stroke-width": 2 });
    this.node = svg(
      "svg",
      { class: "chart", width, height, tabindex: 0, role: "application", "aria-label": `${yScale.label} against ${xScale.label}. ${title} Arrow keys read the values.` },
      svg("clipPath", { id: clip }, svg("rect", { x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top })),
      words(width / 2, 14, "middle", title),
      this.axes(upward, upTicks),
      svg("g", { "clip-path": `url(#${clip})` }, rows ? [this.cells(), this.markerPaths()] : [this.markers(), series.map((one) => this.line(one))], series.map((one) => this.symbols(one))),
      rows && this.bar(barTicks, width),
      this.cursor,
    );
  }

  x(value) {
    return this.box.left + this.xScale.share(value) * (this.box.right - this.box.left);
  }

  // Far outside the chart, a browser's arithmetic would bend the part of a line that is within it.
  up(scale, value) {
    return this.box.bottom - Math.min(Math.max(scale.share(value), -100), 100) * (this.box.bottom - this.box.top);
  }

  // Where a dot is marked: at the top if it has no value, and at the edge if it lies past it.
  spot(series, dot) {
    const y = this.rows ? this.up(this.rows, series.row) : Number.isFinite(dot.y) ? this.up(this.yScale, dot.y) : 0;
    return [this.x(dot.x), Math.min(Math.max(y, this.box.top + (this.rows ? 0 : 5)), this.box.bottom)];
  }

  axes(upward, upTicks) {
    const { box, xScale } = this;
    let free = -Infinity;
    const across = xScale.ticks(Math.max((box.right - box.left) / 70, 2)).filter((value) => {
      const half = (LETTER * xScale.text(value).length) / 2;
      const fits = this.x(value) - half > free;
      if (fits) free = this.x(value) + half + 4;
      return fits;
    });
    return [
      upTicks.map((value) => [
        svg("path", { d: `M${box.left} ${this.up(upward, value)}H${box.right}`, stroke: "#e6e8eb" }),
        words(box.left - 6, this.up(upward, value) + 4, "end", upward.text(value)),
      ]),
      across.map((value) => [svg("path", { d: `M${this.x(value)} ${box.bottom}v4`, stroke: "#555" }), words(this.x(value), box.bottom + 17, "middle", xScale.text(value))]),
      svg("path", { d: `M${box.left} ${box.top}V${box.bottom}H${box.right}`, stroke: "#555", fill: "none" }),
      words((box.left + box.right) / 2, box.bottom + 35, "middle", xScale.label),
      upright(12, (box.top + box.bottom) / 2, upward.label),
    ];
  }

  // Points with no value break the line.
  line({ dots, colour, dashes }) {
    const ceiling = this.yScale.atShare(1);
    const runs = [[]];
    for (const dot of dots) Number.isFinite(dot.y) ? runs.at(-1).push(dot) : runs.push([]);
    return runs.filter((run) => run.length > 0).map((run) => {
      const trace = (field) => run.map((dot) => `${this.x(dot.x).toFixed(1)},${this.up(this.yScale, dot[field] === Infinity ? ceiling : Number.isNaN(dot[field]) ? dot.y : dot[field]).toFixed(1)}`);
      return [
        svg("polygon", { points: trace("low").concat(trace("high").reverse()).join(" "), fill: colour, opacity: 0.18 }),
        svg("polyline", { points: trace("y").join(" "), fill: "none", stroke: colour, "stroke-width": 1.8, "stroke-linejoin": "round", "stroke-dasharray": dashes }),
        (dots.length <= 25 || run.length === 1) && run.map((dot) => svg("circle", { cx: this.x(dot.x), cy: this.up(this.yScale, dot.y), r: 2.2, fill: colour })),
      ];
    });
  }

  symbols(series) {
    const colour = this.rows ? OVER_HEAT : "#222";
    return series.isFirstMetric && series.dots.map((dot) => [dot.failed > 0 && cross(...this.spot(series, dot), colour), dot.caveats > 0 && ring(...this.spot(series, dot), colour)]);
  }

  // A marker that only one of several curves has takes its colour.
  markers() {
    const found = new Map();
    for (const { markers, colour } of this.series) {
      for (const { x, kind } of markers) {
        const same = found.get(`${x} ${kind === 2}`);
        found.set(`${x} ${kind === 2}`, { x, kind: Math.min(kind, same?.kind ?? kind), colour: same || this.series.length === 1 ? "#777" : colour });
      }
    }
    return [...found.values()].map(({ x, kind, colour }) => svg("path", { class: "marker", d: `M${this.x(x)} ${this.box.top}V${this.box.bottom}`, stroke: colour, "stroke-dasharray": MARKER_DASHES[kind] }));
  }

  markerPaths() {
    return [false, true].map((isSetting) => {
      const own = this.series.flatMap(({ markers, row }) => markers.filter(({ kind }) => (kind === 2) === isSetting).map((marker) => ({ ...marker, row })));
      if (own.length === 0) return null;
      const ends = own.every(({ x }) => x === own[0].x) ? [-0.5, this.rows.names.length].map((row) => ({ ...own[0], row })) : own;
      const d = `M${ends.map(({ x, row }) => `${this.x(x)} ${this.up(this.rows, row)}`).join("L")}`;
      return svg("path", { class: "marker", d, fill: "none", stroke: OVER_HEAT, "stroke-width": 1.5, "stroke-dasharray": MARKER_DASHES[Math.min(...own.map(({ kind }) => kind))] });
    });
  }

  shade(share) {
    return data.viridis[Math.round(Math.min(Math.max(share, 0), 1) * (data.viridis.length - 1))];
  }

  cells() {
    const xs = [...new Set(this.series.flatMap(({ dots }) => dots.map((dot) => this.x(dot.x))))].sort((a, b) => a - b);
    const edges = new Map(xs.map((x, i) => [x, [i > 0 ? (xs[i - 1] + x) / 2 : this.box.left, i + 1 < xs.length ? (x + xs[i + 1]) / 2 : this.box.right]]));
    return this.series.map(({ dots, row }) => dots.filter((dot) => Number.isFinite(dot.y)).map((dot) => {
      const [left, right] = edges.get(this.x(dot.x));
      const d = `M${left} ${this.up(this.rows, row - 0.5)}H${right}V${this.up(this.rows, row + 0.5)}H${left}Z`;
      return svg("path", { class: "cell", d, fill: this.shade(this.yScale.share(dot.y)), "shape-rendering": "crispEdges" });
    }));
  }

  barTicks(scale) {
    return [Number(scale.atShare(0).toPrecision(3)), ...scale.ticks(5).filter((value) => Math.abs(scale.share(value) - 0.5) < 0.43), Number(scale.atShare(1).toPrecision(3))];
  }

  bar(ticks, width) {
    const { box, yScale } = this;
    const step = (box.bottom - box.top) / data.viridis.length;
    const isCut = this.series.some(({ dots }) => dots.some((dot) => yScale.share(dot.y) < -1e-9));
    return [
      data.viridis.map((colour, i) => svg("rect", { x: box.right + 8, y: box.bottom - (i + 1) * step, width: 10, height: step + 0.5, fill: colour })),
      ticks.map((value, i) => words(box.right + 22, this.up(yScale, value) + 4, "start", (i === 0 && isCut ? "≤" : "") + yScale.text(value))),
      upright(width - 4, (box.top + box.bottom) / 2, yScale.label),
    ];
  }

  // The places of a series and of its dot that lie nearest a position in the chart.
  nearest(x, y) {
    let best = { distance: Infinity };
    this.series.forEach((series, i) => series.dots.forEach((dot, j) => {
      const spot = this.spot(series, dot);
      const distance = Math.hypot(spot[0] - x, spot[1] - y);
      if (distance < best.distance && this.xScale.holds(dot.x)) best = { distance, place: [i, j] };
    }));
    return best.place;
  }
}
