// What is on screen, as files to save.

function save(name, type, text) {
  const address = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

// No spreadsheet takes such a field for a formula.
function csvField(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : String(value).replace("Infinity", "inf");
  if (value.trim() !== "" && Number.isFinite(Number(value))) return value;
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function csvText(figure, view, panels) {
  const header = ["panel", view.curveTitle || "curve", view.x.label, "metric", figure.centre, "band_low", "band_high", "seeds", "failed", "caveats"];
  const rows = panels.flatMap(({ title, chart }) => chart.series.flatMap((series) => series.dots.filter((dot) => chart.xScale.holds(dot.x)).map(
    (dot) => [title, series.curve.value, view.x.names[dot.x] ?? dot.x, series.metric, dot.y, dot.low, dot.high, dot.seeds, dot.failed, dot.caveats],
  )));
  return [header, ...rows].map((row) => `${row.map(csvField).join(",")}\n`).join("");
}

// `keys` are the legend's entries, each with a label and a small picture.
function svgText(panels, keys, caption) {
  const [width, height] = ["width", "height"].map((side) => Number(panels[0].chart.node.getAttribute(side)));
  const columns = Math.min(panels.length, 3);
  let [x, y] = [10, 16];
  const legend = keys.map(({ label, sample }) => {
    const room = (sample ? 30 : 0) + LETTER * label.length + 10;
    if (x > 10 && x + room > columns * width) [x, y] = [10, y + 18];
    x += room;
    return svg("g", { transform: `translate(${x - room} ${y - 10})` }, sample?.(), words(sample ? 28 : 0, 10, "start", label));
  });
  const charts = panels.map(({ chart }, i) => {
    const copy = chart.node.cloneNode(true);
    copy.lastChild.remove();
    return svg("g", { transform: `translate(${(i % columns) * width} ${y + 8 + Math.floor(i / columns) * height})` }, [...copy.children]);
  });
  const size = { width: columns * width, height: y + 28 + Math.ceil(panels.length / columns) * height };
  const whole = svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": "Arial, sans-serif" },
    svg("rect", { ...size, fill: "#fff" }), legend, charts, words(size.width - 6, size.height - 6, "end", caption));
  return new XMLSerializer().serializeToString(whole);
}
