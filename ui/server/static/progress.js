// What a run is doing and has done, in plain words.

import { counted, fill, h } from "./dom.js";

const PHASES = [
  ["Plan", ["recall", "plan"]],
  ["Search and read", ["search", "read"]],
  ["Weigh", ["rank", "evaluate"]],
  ["Write and check", ["write", "check", "save"]],
];
const UNLISTED = ["queue", "run", "phase", "question", "recovery", "end"];

export class Progress {
  phases = PHASES.map(([label]) => h("li", {}, label));
  now = h("p.activity", { role: "status" });
  figures = h("p.soft");
  panel = h("div", {}, h("ol.phases", { "aria-label": "Phases" }, this.phases), h("div.row", {}, this.now, this.figures));
  steps = h("ol.timeline", { "aria-label": "Steps so far" });

  clear() {
    this.counts = { round: 0, search: 0, read: 0 };
    this.group = null;
    fill(this.steps);
  }

  take({ type, message, details }) {
    const { kind } = details;
    if (type === "phase_started") this.now.textContent = message;
    if (kind === "question") this.now.textContent = "Waiting for your answer";
    this.now.classList.toggle("still", kind === "question");
    if (type === "phase_started" && details.phase) {
      this.phases.forEach((item, n) => (item.ariaCurrent = PHASES[n][1].includes(details.phase) ? "step" : null));
    }
    if (kind in this.counts) {
      this.counts[kind] += 1;
      const { round, search, read } = this.counts;
      this.figures.textContent = `Round ${round} · ${search} ${search === 1 ? "search" : "searches"} · ${counted(read, "source")} read`;
    }
    if (UNLISTED.includes(kind)) return;
    if (kind === "search" || kind === "read") return this.addToGroup(kind, message);
    if (kind === "round") this.group = null;
    const queries = details.queries && h("ul", {}, details.queries.map((query) => h("li", { dir: "auto" }, query)));
    this.steps.append(h(`li.${kind}`, {}, h("span", { dir: "auto" }, message), queries));
  }

  /** A round's many pages fold into one line. */
  addToGroup(kind, message) {
    if (!this.group) {
      this.group = { read: 0, summary: h("summary"), list: h("ul") };
      this.steps.append(h("li", {}, h("details", {}, this.group.summary, this.group.list)));
    }
    this.group.read += kind === "read";
    this.group.summary.textContent = `Read ${counted(this.group.read, "source")}`;
    this.group.list.append(h("li", {}, message));
  }
}
