// What a run is doing and has done, in plain words.

import { Board } from "./board.js";
import { advice, counted, fill, h } from "./dom.js";

const PHASES = [
  ["Plan", ["recall", "plan"]],
  ["Search and read", ["search", "read"]],
  ["Weigh", ["rank", "evaluate"]],
  ["Write and check", ["write", "check", "save"]],
];
const UNLISTED = ["queue", "run", "phase", "question", "questions", "text", "rows", "cell", "recovery", "end"];

export class Progress {
  #board = new Board();
  board = this.#board.element;
  phases = PHASES.map(([label]) => h("li", {}, label));
  now = h("p.activity", { role: "status" });
  figures = h("p.soft");
  note = h("p.soft", { dir: "auto" });
  panel = h("div", { tabindex: -1 }, h("ol.phases", { "aria-label": "Phases" }, this.phases), h("div.row", {}, this.now, this.figures), this.note);
  warnings = h("div.warnings", { "aria-live": "polite" });
  steps = h("ol.timeline", { "aria-label": "Steps so far" });

  clear() {
    Object.assign(this, { round: 0, searches: 0, group: null, isSearching: true, isTable: false });
    this.#board.clear();
    [this.steps, this.warnings, this.figures, this.note].forEach((element) => fill(element));
  }

  take({ type, message, details }) {
    const { kind, phase } = details;
    this.#board.take(details);
    if (type === "phase_started") this.now.textContent = message;
    if (kind === "question") this.now.textContent = "Waiting for your answer";
    if (kind === "answer") this.now.textContent = "Taking up your answer";
    this.now.classList.toggle("still", ["question", "queue"].includes(kind));
    if (phase) this.phases.forEach((item, n) => (item.ariaCurrent = PHASES[n][1].includes(phase) ? "step" : null));
    if (phase === "write" || details.write_now) this.isSearching = false;
    if (kind === "note") this.note.textContent = message;
    if (kind === "rows") this.isTable = true;
    if (kind === "warning") this.warnings.append(advice(details.text ?? message, "div.notice"));
    if (["round", "search", "read"].includes(kind)) this.count(details);
    if (UNLISTED.includes(kind)) return;
    if (kind === "search" || kind === "read") return this.addToGroup(kind, message);
    if (kind === "round") this.group = null;
    const queries = details.queries && h("ul", {}, details.queries.map((query) => h("li", { dir: "auto" }, query)));
    this.steps.append(h(`li.${kind}`, {}, h("span", { dir: "auto" }, message), queries));
  }

  count({ kind, round }) {
    this.round = round ?? this.round;
    this.searches += kind === "search";
    const searches = `${this.searches} ${this.searches === 1 ? "search" : "searches"}`;
    const figures = [this.round && !this.isTable && `Round ${this.round}`, this.round && searches, `${counted(this.#board.read.size, "source")} read`];
    this.figures.textContent = figures.filter(Boolean).join(" · ");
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
