import { card, h, hint, scrolling, sentence } from "./dom.js";

const BARS_SHOWN = 400;

// The earliest schedule under the links so far.
export function outlookCard({ times, summary, news }) {
  const spans = Object.entries(times);
  const total = Math.max(...spans.map(([, [, end]]) => end)) || 1;
  const bar = ([name, [start, end]]) => {
    const node = h("i", { class: end > start ? null : "milestone" });
    Object.assign(node.style, { left: `${(start / total) * 100}%`, width: `${((end - start) / total) * 100}%` });
    return h("li", { title: `${name}: ${start} to ${end}` }, h("bdi", {}, name), h("span", {}, node));
  };
  return card("Schedule so far", h("p", { class: "summary" }, summary), news.length > 0 && hint(sentence(news.join(" "))),
    scrolling("Schedule so far", h("ul", { class: "bars" }, spans.slice(0, BARS_SHOWN).map(bar))),
    spans.length > BARS_SHOWN && hint(`The first ${BARS_SHOWN} tasks are shown. Result has them all.`));
}
