// What a run has in hand: its sub-questions or rows, its sections and its sources.

import { NEW_TAB, badge, fill, h } from "./dom.js";

const STATES = {
  waiting: ["Waiting", "plain"],
  new: ["Newly added", "busy"],
  searching: ["Being searched", "busy"],
  searched: ["Searched", "plain"],
  unsearched: ["Not searched", "plain"],
  covered: ["Covered", "good"],
  thin: ["Thin", "caution"],
  disputed: ["Disputed", "caution"],
  dropped: ["Dropped", "plain"],
  planned: ["To be written", "plain"],
  draft: ["Not yet checked", "caution"],
  checked: ["Checked", "good"],
  quoted: ["Quoted", "good"],
  empty: ["Left out", "plain"],
};

const headed = (name, state) => h("div.line", {}, h("span", { dir: "auto" }, name), badge(state));
const link = (url, text) => h("a", { dir: "auto", ...(/^https?:/i.test(url) && { href: url, ...NEW_TAB }) }, text);
const part = (name, title, list) => h(`section.${name}`, { "aria-label": title }, h("h2", {}, title), list);

export class Board {
  lists = Object.fromEntries(["text", "rows", "questions", "read", "failed"].map((name) => [name, h("ul")]));
  failures = h("summary");
  element = h(
    "div.board",
    {},
    h("div", {}, part("sections", "Sections", this.lists.text), part("rows", "Rows", this.lists.rows), part("asked", "Sub-questions", this.lists.questions)),
    part("sources", "Sources", [h("details", {}, this.failures, this.lists.failed), this.lists.read]),
  );

  clear() {
    Object.values(this.lists).forEach((list) => fill(list));
    this.sections = new Map();
    this.read = new Set();
    this.failed = new Map();
    this.rows = [];
  }

  /** Show a message's details, if they belong here. */
  take(details) {
    const { kind, url, target } = details;
    if (kind === "questions") {
      fill(this.lists.questions, details.questions.map(({ text, state }) => h(`li.${state}`, {}, headed(text, STATES[state]))));
    } else if (kind === "text") {
      const { heading, state, text } = details;
      if (!this.sections.has(heading)) this.sections.set(heading, this.lists.text.appendChild(h("li")));
      const [title, words] = [headed(heading || "Answer", STATES[state]), text && h(`p.${state}`, { dir: "auto" }, text)];
      // A finished section folds, so that the one being written stays in sight.
      fill(this.sections.get(heading), words && state !== "draft" ? h("details", {}, h("summary", {}, title), words) : [title, words]);
    } else if (kind === "read" && !this.read.has(url)) {
      this.read.add(url);
      this.lists.read.prepend(h("li", {}, link(url, details.title || url), h("span.soft", {}, details.site)));
      this.setFailed(url, null);
    } else if (kind === "failure" && details.stage === "read" && !this.read.has(target)) {
      this.setFailed(target, h("li", {}, link(target, details.name), h("span.soft", {}, details.reason)));
    } else if (kind === "rows") {
      this.rows = details.rows.map((row) => ({ ...row, filled: [], item: h("li") }));
      fill(this.lists.rows, this.rows.map(drawRow));
    } else if (kind === "cell") {
      const row = this.rows.find(({ name, cells, filled }) => name === details.row && filled.length < cells);
      row.filled.push(h("p.soft", { dir: "auto" }, `${details.column}: ${details.text}`));
      drawRow(row);
    }
  }

  /** A page may fail in one way, and then be read in another. */
  setFailed(url, item) {
    this.failed.get(url)?.remove();
    if (item) this.failed.set(url, this.lists.failed.appendChild(item));
    else this.failed.delete(url);
    this.failures.textContent = `${this.failed.size} could not be read`;
  }
}

function drawRow({ name, cells, filled, item }) {
  const tone = filled.length === cells ? "good" : filled.length ? "busy" : "plain";
  return fill(item, headed(name, [`${filled.length} of ${cells}`, tone]), filled);
}
