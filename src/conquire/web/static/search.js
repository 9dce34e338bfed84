import { api } from "./api.js";
import { fill, h, warn } from "./dom.js";

const SHOWN = 8;
const words = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];
let boxes = 0;

// Finds a name as it is typed. With a `subject`, other text such as 12SS+2d goes to the server, which reads it.
// `onFound` gets { x }, or a constraint. Enter in the empty box calls `onDone`.
export function searchBox({ base, names, ids, menu }, { label, subject, onFound, onDone }) {
  const id = `found${++boxes}`;
  const known = names.map((name, k) => ({ name, id: ids[k], words: words(name) })).filter(({ name }) => name !== subject);
  const list = h("ul", { id, class: "found", role: "listbox", "aria-label": "Names that fit", hidden: true });
  const input = h("input", {
    type: "search", role: "combobox", autocomplete: "off", "aria-controls": id, "aria-expanded": "false", "aria-label": label,
    placeholder: `${label}${subject && menu[0].lag_text ? ", or type 12SS+2d" : ""}`, oninput: () => show(0), onkeydown: onKey,
  });
  let found = [], current = 0;

  function show(at) {
    const [text, wanted] = [input.value.trim().toLowerCase(), words(input.value)];
    const isExact = (own) => own.id.toLowerCase() === text || own.name.toLowerCase() === text;
    const fits = (own) => wanted.length && !/[,;=+]/.test(text) && wanted.every((part) => own.words.some((word) => word.startsWith(part)));
    found = [...known.filter(isExact), ...known.filter((own) => !isExact(own) && fits(own))].slice(0, SHOWN);
    current = (at + found.length) % found.length || 0;
    fill(list, found.map((own, k) => h("li", { id: `${id}-${k}`, role: "option", "aria-selected": String(k === current), onclick: () => take([{ x: own.name }]) },
      h("span", { class: "id" }, own.id), h("bdi", {}, own.name))));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.hidden ? "" : `${id}-${current}`);
  }

  function take(rules) {
    input.value = "";
    warn("");
    show(0);
    input.focus();
    rules.forEach(onFound);
  }

  async function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) return show(current + step);
    if (event.repeat || event.isComposing) return;
    if (!input.value.trim()) return onDone?.();
    if (found.length) return take([{ x: found[current].name }]);
    if (!subject) throw new Error("No name fits that.");
    take((await api(`${base}/typed`, { text: input.value, subject })).rules);
  }

  return h("div", { class: "search" }, input, list);
}
