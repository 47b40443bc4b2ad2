// Reads a chart's values, and zooms it, by mouse, touch and keyboard.

function addReading(chart, explorer) {
  const { node, box } = chart;
  const tip = document.getElementById("tip");
  let place = null;
  const show = (next) => {
    if (!next) return;
    place = next;
    const series = chart.series[place[0]];
    const dot = series.dots[place[1]];
    const [x, y] = chart.spot(series, dot);
    const bounds = node.getBoundingClientRect();
    explorer.lastX = dot.x;
    fill(chart.cursor, { cx: x, cy: y, r: 6 }, []);
    tip.textContent = explorer.describe(series, dot);
    tip.hidden = false;
    tip.style.left = `${scrollX + Math.max(Math.min(bounds.left + x + 14, document.documentElement.clientWidth - tip.offsetWidth - 8), 0)}px`;
    tip.style.top = `${scrollY + Math.max(bounds.top + y - tip.offsetHeight - 10, 0)}px`;
  };
  const hide = () => {
    tip.hidden = true;
    chart.cursor.setAttribute("r", 0);
  };
  const positionOf = (event) => [event.clientX - node.getBoundingClientRect().left, event.clientY - node.getBoundingClientRect().top];

  // A finger that moves reads along the curve, so only a mouse draws a box.
  let start = null;
  const frame = svg("path", { fill: "#0b5a96", opacity: 0.15 });
  node.addEventListener("pointerdown", (event) => {
    show(chart.nearest(...positionOf(event)));
    if (event.pointerType !== "mouse" || event.button !== 0) return;
    start = positionOf(event);
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    const [x, y] = positionOf(event);
    if (start) node.insertBefore(fill(frame, { d: `M${start}H${x}V${y}H${start[0]}Z` }, []), chart.cursor);
    else show(chart.nearest(x, y));
  });
  node.addEventListener("pointerup", (event) => {
    const [from, to] = [start, positionOf(event)];
    start = null;
    frame.remove();
    if (!from || Math.abs(to[0] - from[0]) < 10) return;
    const range = (scale, side, zero, one) => [from, to].map((corner) => scale.atShare((corner[side] - zero) / (one - zero))).sort((a, b) => a - b);
    const isTall = Math.abs(to[1] - from[1]) > 30 && !chart.rows;
    explorer.change({ zoom: { x: range(chart.xScale, 0, box.left, box.right), y: isTall ? range(chart.yScale, 1, box.bottom, box.top) : null } });
  });
  node.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  node.addEventListener("blur", hide);

  // The dot in view that is `steps` from the one nearest x, on the series `turns` from the present one.
  const move = (turns, steps) => {
    if (chart.series.length === 0) return;
    const index = place ? (place[0] + turns + chart.series.length) % chart.series.length : 0;
    const inView = chart.series[index].dots.map((dot, i) => [chart.x(dot.x), i]).filter(([x]) => x >= box.left && x <= box.right);
    if (inView.length === 0) return;
    const x = explorer.lastX === undefined ? box.left : chart.x(explorer.lastX);
    const nearest = inView.reduce((best, [other], i) => (Math.abs(other - x) < Math.abs(inView[best][0] - x) ? i : best), 0);
    const present = place && turns === 0 ? inView.findIndex(([, i]) => i === place[1]) : nearest;
    show([index, inView[Math.min(Math.max(present + (place || Math.abs(steps) > 1 ? steps : 0), 0), inView.length - 1)][1]]);
  };
  const actions = {
    ArrowLeft: () => move(0, -1),
    ArrowRight: () => move(0, 1),
    ArrowUp: () => move(1, 0),
    ArrowDown: () => move(-1, 0),
    Home: () => move(0, -Infinity),
    End: () => move(0, Infinity),
    Escape: hide,
    "+": () => explorer.zoom(0.5),
    "=": () => explorer.zoom(0.5),
    "-": () => explorer.zoom(2),
    0: () => explorer.change({ zoom: null }),
  };
  node.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
