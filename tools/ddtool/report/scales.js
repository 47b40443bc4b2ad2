// Scales, which follow the zoom and the curves that are shown, and so cannot come from ddtool.
"use strict";

function numberLabel(value) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return value > 0 ? "infinite" : "none";
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? Number(value.toPrecision(6)).toExponential() : String(Number(value.toPrecision(6)));
}

// Up to `most` evenly spaced places below `count`, with the first and the last.
function spreadOver(count, most) {
  const taken = Math.min(count, Math.max(most, 2));
  return Array.from({ length: taken }, (_, i) => (taken === 1 ? 0 : Math.round((i * (count - 1)) / (taken - 1))));
}

class Scale {
  // On a log scale, values under `floor` leave the chart. With no floor, zero stands a step before the rest.
  constructor(values, { label, log, names = [], floor = null, range = null, margin = 0.04 }) {
    const finite = values.filter(Number.isFinite);
    const extent = (all) => [all.reduce((a, b) => Math.min(a, b), Infinity), all.reduce((a, b) => Math.max(a, b), -Infinity)];
    let [least, most] = finite.length > 0 ? extent(finite) : [0, 1];
    Object.assign(this, { label, names, log: log && names.length === 0 && most > 0 });
    if (this.log) {
      const positive = extent(finite.filter((value) => value > 0))[0];
      if (floor === null && least <= 0) this.zeroAt = positive / Math.max((most / positive) ** 0.15, 2);
      least = this.zeroAt ?? Math.max(positive, floor < most ? floor : 0);
    }
    [this.from, this.to] = [this.stretch(least), this.stretch(most)];
    const room = names.length > 0 ? 0.5 : (this.to - this.from) * margin || (this.to > this.from ? 0 : Math.abs(this.to) / 10 || 1);
    [this.from, this.to] = range?.map((value) => this.stretch(value)) ?? [this.from - room, this.to + room];
  }

  stretch(value) {
    return this.log ? Math.log10(value > 0 ? value : this.zeroAt ?? 1e-300) : value;
  }

  share(value) {
    return (this.stretch(value) - this.from) / (this.to - this.from);
  }

  atShare(share) {
    const stretched = this.from + share * (this.to - this.from);
    return this.log ? 10 ** stretched : stretched;
  }

  holds(value) {
    return this.share(value) >= -1e-9 && this.share(value) <= 1 + 1e-9;
  }

  text(value) {
    return this.names[value] ?? numberLabel(value);
  }

  // About `count` round values.
  ticks(count) {
    const steps = (from, to, step) => Array.from({ length: Math.floor(to / step) - Math.ceil(from / step) + 1 }, (_, i) => (Math.ceil(from / step) + i) * step);
    const decades = this.to - this.from;
    if (this.names.length > 0) return spreadOver(this.names.length, 2 * count).filter((place) => this.holds(place));
    if (this.log && decades > 0.7) {
      const factors = 3 * decades <= count + 1 ? [1, 2, 5] : [1];
      const round = steps(Math.floor(this.from), this.to, Math.ceil(decades / (count + 1))).flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)));
      return [...(this.zeroAt ? [0] : []), ...round.filter((value) => !(value <= this.zeroAt))].filter((value) => this.holds(value));
    }
    const rough = (this.atShare(1) - this.atShare(0)) / count;
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
    return steps(this.atShare(0), this.atShare(1), step);
  }
}
