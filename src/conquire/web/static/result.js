import { additionCard } from "./addition.js";
import { api, blobAddress } from "./api.js";
import { button, capitalised, card, fill, grids, h, hint, scrolling, sentence } from "./dom.js";
import { answerList } from "./history.js";

const HEADLINES = { converged: "The model is complete", incomplete: "The model so far", collapsed: "The answers cannot all hold" };
const FORMATS = {
  json: "conquire (JSON)", yaml: "conquire (YAML)", txt: "Rules as text", html: "Report", csv: "CSV", xlsx: "Excel", py: "CPMpy",
  mzn: "MiniZinc", csp: "GQR", target: "LIRMM", dot: "Graphviz", graphml: "GraphML",
};
const GROUPS = { "To read": /^(txt|html|csv|xlsx)$/, Pictures: /\.(svg|png)$/, "For other programs": /./ };

export async function resultPage(page, interview) {
  const { base } = interview;
  const result = await api(`${base}/result`);
  const again = () => resultPage(page, interview);
  const download = (text, format, query = "", attributes = {}) => button(text, async () => {
    h("a", { href: await blobAddress(`${base}/export/${format}${query}`), download: `${interview.title}.${format}` }).click();
  }, attributes);
  const named = (format) => FORMATS[format] ?? (format === "xml" ? (result.is_plan ? "MS Project" : "XCSP3")
    : format.replace(/(.)(\w+)\.(\w+)/, (_, first, rest, kind) => `${first.toUpperCase()}${rest} (${kind.toUpperCase()})`));

  const rule = ({ text, constraint }) => {
    const reasons = h("div");
    const why = button("Why?", async () => {
      why.setAttribute("aria-expanded", !reasons.firstChild);
      if (reasons.firstChild) return fill(reasons);
      const { answers } = await api(`${base}/why`, { constraint });
      fill(reasons, answers.length ? answerList(answers, interview, again) : hint("It follows from the problem as it was given."));
    }, { class: "quiet", "aria-label": `Why? ${text}`, "aria-expanded": "false" });
    return h("li", {}, h("div", { class: "rule" }, h("span", {}, sentence(text)), why), reasons);
  };

  const groupOf = (format) => Object.keys(GROUPS).find((title) => GROUPS[title].test(format));
  const downloads = Object.keys(GROUPS).map((title) => {
    const formats = result.formats.filter((format) => groupOf(format) === title);
    return formats.length > 0 && [h("h3", {}, title), h("div", { class: "row formats" }, formats.map((format) => download(named(format), format)))];
  });
  const solution = h("div", {}, card("", hint("Drawing…")));
  const sentences = (title, lines) => lines.length > 0 && [h("h3", {}, title), scrolling(title, h("ul", { class: "plain" }, lines.map((text) => h("li", {}, sentence(text)))))];
  const notes = (title, lines) => lines.length > 0 && hint(`${title}: ${lines.join("; ")}`);
  fill(page,
    h("h1", {}, HEADLINES[result.status]),
    hint(`${result.lines} answers.`, ` ${capitalised(result.reason ?? result.claim)}.`,
      result.confidence && ` Confidence: ${(result.confidence * 100).toFixed(1)}%.`,
      result.status === "incomplete" && [" More rules may follow. ", h("a", { href: `#/${interview.id}/answer` }, "Carry on answering")]),
    result.clash.length > 0 && h("section", { class: "card warning" }, h("h2", {}, "Change the one that is wrong"), answerList(result.clash, interview, again)),
    result.status !== "collapsed" && solution,
    h("div", { class: "columns" },
      h("div", {},
        card(`Rules (${result.rules.length})`, result.rules.length ? scrolling("Rules", h("ul", { class: "plain" }, result.rules.map(rule))) : hint("None.")),
        result.draft && card("The draft", h("p", {}, result.draft_summary), sentences("Dropped", result.draft.dropped), sentences("New", result.draft.new)),
        interview.menu && additionCard(interview),
        result.unknown.length > 0 && card("Not known", answerList(result.unknown, interview, again))),
      card("Download",
        result.is_plan && h("div", { class: "row" }, ["xlsx", "csv"].map((format) => download(`Schedule (${FORMATS[format]})`, format, "?schedule", { class: "primary" }))),
        downloads,
        notes("Not modelled", result.not_modelled), notes("Planning tools have no link for", result.not_links))));
  if (result.status === "collapsed") return;

  try {
    if (result.formats.includes("graph.svg")) {
      const [title, format] = result.is_plan ? ["Schedule", "timeline.svg"] : ["Graph of the rules", "graph.svg"];
      fill(solution, card(title, scrolling(title, h("img", { alt: title, src: await blobAddress(`${base}/export/${format}`) }))));
    } else {
      const found = await api(`${base}/solution`);
      fill(solution, card("A solution", found.grids ? grids(found.grids) : hint(`None was found: the status is ${found.status}.`)));
    }
  } catch (error) {
    fill(solution, card("", hint(error.message)));
  }
}
