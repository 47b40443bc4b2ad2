// Draws one chart as SVG. Scales and ticks come ready from ddtool, the same as in its pictures.
"use strict";

const DASHES = ["", "7 4", "1.5 4", "9 4 1.5 4"];

// Children that are strings become text nodes: users' text never passes through a parser.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function pixelScale(scale, from, to) {
  const place = (value) => (value === 0 && scale.zeroAt ? scale.zeroAt : Math.max(value, 1e-300));
  const stretch = scale.log ? (value) => Math.log(place(value)) : (value) => value;
  const [least, most] = [stretch(scale.least), stretch(scale.most)];
  return (value) => from + (to - from) * Math.min(Math.max((stretch(value) - least) / (most - least), 0), 1);
}

function dotsOf(series) {
  series.parsed ??= series.dots.split(";").slice(0, -1).map((dot) => {
    const [x, y, low, high, seeds] = dot.split(" ").map(Number);
    return { x, y, low, high, seeds };
  });
  return series.parsed;
}

function drawAxes(xScale, yScale, x, y, box) {
  const crowded = xScale.ticks.length * 50 > box.right - box.left;
  const [middleX, middleY] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  return [
    yScale.ticks.map(([value, label]) => [
      svg("path", { d: `M${box.left} ${y(value)}H${box.right}`, stroke: "#e6e8eb" }),
      svg("text", { x: box.left - 6, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    xScale.ticks.map(([value, label], i) => [
      svg("path", { d: `M${x(value)} ${box.bottom}v4`, stroke: "#555" }),
      !(crowded && i % 2) && svg("text", { x: x(value), y: box.bottom + 17, "text-anchor": "middle" }, label),
    ]),
    svg("path", { d: `M${box.left} ${box.top}V${box.bottom}H${box.right}`, stroke: "#555", fill: "none" }),
    svg("text", { x: middleX, y: box.bottom + 34, "text-anchor": "middle" }, xScale.label),
    svg("text", { transform: `translate(11 ${middleY}) rotate(-90)`, "text-anchor": "middle" }, yScale.label),
  ];
}

function drawSeries(series, x, y) {
  const dots = dotsOf(series);
  const trace = (field) => dots.map((dot) => `${x(dot.x).toFixed(1)},${y(dot[field]).toFixed(1)}`);
  const band = trace("low").concat(trace("high").reverse()).join(" ");
  const line = { fill: "none", stroke: series.colour, "stroke-width": 1.8, "stroke-linejoin": "round" };
  return [
    svg("polygon", { points: band, fill: series.colour, opacity: 0.18 }),
    svg("polyline", { points: trace("y").join(" "), "stroke-dasharray": DASHES[series.metric % 4], ...line }),
    dots.length <= 25 && dots.map((dot) => svg("circle", { cx: x(dot.x), cy: y(dot.y), r: 2.2, fill: series.colour })),
  ];
}

function addHover(chart, allSeries, x, y, describe) {
  const tip = document.getElementById("tip");
  const ring = chart.appendChild(svg("circle", { r: 0, fill: "none", stroke: "#1d232b", "stroke-width": 1.5 }));
  const show = (event) => {
    const bounds = chart.getBoundingClientRect();
    let nearest = { distance: Infinity };
    for (const series of allSeries) {
      for (const dot of dotsOf(series)) {
        const distance = Math.hypot(x(dot.x) + bounds.left - event.clientX, y(dot.y) + bounds.top - event.clientY);
        if (distance < nearest.distance) nearest = { distance, series, dot };
      }
    }
    if (!nearest.dot) return;
    fill(ring, { cx: x(nearest.dot.x), cy: y(nearest.dot.y), r: 5 }, []);
    tip.textContent = describe(nearest.series, nearest.dot);
    tip.hidden = false;
    tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20), 0)}px`;
    tip.style.top = `${Math.max(event.clientY - tip.offsetHeight - 10, 0)}px`;
  };
  chart.addEventListener("pointermove", show);
  chart.addEventListener("pointerdown", show);
  chart.addEventListener("pointerleave", () => {
    tip.hidden = true;
    ring.setAttribute("r", 0);
  });
}

function drawChart({ panel, allSeries, xScale, yScale, width, describe }) {
  const height = Math.min(Math.max(0.5 * width, 250), 380);
  const box = { left: 64, right: width - 14, top: panel.title ? 24 : 8, bottom: height - 42 };
  const x = pixelScale(xScale, box.left, box.right);
  const y = pixelScale(yScale, box.bottom, box.top);
  const chart = svg(
    "svg",
    { class: "chart", width, height, role: "img", "aria-label": `${yScale.label} against ${xScale.label}` },
    svg("text", { x: (box.left + box.right) / 2, y: 14, "text-anchor": "middle" }, panel.title),
    drawAxes(xScale, yScale, x, y, box),
    panel.markers.map((marker) => svg("path", { d: `M${x(marker.x)} ${box.top}V${box.bottom}`, stroke: marker.colour, "stroke-dasharray": markerDashes(marker) })),
    allSeries.map((series) => drawSeries(series, x, y)),
  );
  addHover(chart, allSeries, x, y, describe);
  return chart;
}

function markerDashes(marker) {
  return marker.label === "threshold" ? "5 4" : "1.5 3";
}
