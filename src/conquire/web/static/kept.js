const SCREENS_KEPT = 30;

// What is filled in on a screen outlives a reload, a look at another page, and an undo.
export function keptScreen(interviewId, { turn, recall, lines }) {
  const [name, key] = [`screens ${interviewId}`, JSON.stringify([turn, recall, lines])];
  const all = () => JSON.parse(sessionStorage.getItem(name) ?? "[]");
  return {
    read: () => all().find(([own]) => own === key)?.[1],
    write: (filled) => sessionStorage.setItem(name, JSON.stringify([[key, filled], ...all().filter(([own]) => own !== key)].slice(0, SCREENS_KEPT))),
  };
}
