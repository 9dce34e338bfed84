import { grids, h } from "./dom.js";

export function picture(question, { sketches, round, grids: found }) {
  if (found) return grids(found);
  return sketches && sketch(sketches, round, [question.items[0].x, question.items[0].y]);
}

export function sketch(sketches, round, names) {
  if (!sketches.length) return null;
  const shape = ([from, to], k) => round
    ? h("circle", { cx: 8 + (from + to) * 8, cy: 60, r: (to - from) * 8, class: `shape${k}` })
    : h("rect", { x: 6 + from * 16, y: 6 + k * 16, width: Math.max(6, (to - from) * 16), height: 12, rx: 3, class: `shape${k}` });
  return h("div", { class: "sketches", "aria-hidden": "true" },
    sketches.map((spans) => h("svg", { viewBox: `0 0 128 ${round ? 120 : 40}`, class: round ? "round" : null }, spans.map(shape).reverse())),
    h("div", { class: "legend" }, names.map((name, k) => h("span", { class: `name${k}` }, h("bdi", {}, name)))));
}
